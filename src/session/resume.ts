import { loadChatFacts } from '../memory/index.ts';
import { getPlanNotices } from '../plans/index.ts';
import { ignoreErrorsAsync } from '../platform/index.ts';
import { type OperationContext, recordUsageEvent } from '../workspace/index.ts';
import { addTaskAgent, findCurrentTask, listActiveTasks, saveActiveTask, toTaskJson } from './active-task.ts';
import { updateBlackboard } from './blackboard.ts';
import { BRIEF_FACT_QUERY, composeBrief } from './brief.ts';
import { tryReadTreeSnapshot, updateTaskFromTree } from './touched-files.ts';

interface ResumeBrief {
  /** The brief, or a hint if it is empty. */
  readonly text: string;
  readonly data: { readonly text: string; readonly stale: boolean; readonly task: ReturnType<typeof toTaskJson> };
}

/** Builds the reply to `explore` without an intent, after updating the current task from the working tree. */
export async function buildResumeBrief(context: OperationContext, maxTokens: number): Promise<ResumeBrief> {
  const { base, caller, writable } = context;
  const tree = writable && listActiveTasks(base).length > 0 ? await tryReadTreeSnapshot(context) : undefined;
  const tasks = listActiveTasks(base);
  const task = findCurrentTask(tasks, caller);
  if (task && !task.shipped && tree) {
    await ignoreErrorsAsync(() => {
      updateTaskFromTree(base, task, tasks, tree);
      if (caller.via === 'mcp') addTaskAgent(task, caller);
      saveActiveTask(base, task);
      updateBlackboard(base);
    });
  }
  const notices = await getPlanNotices(context);
  const chatFacts = await loadChatFacts(context, BRIEF_FACT_QUERY);
  const { text, stale } = await composeBrief({ base, caller, writable, maxTokens, task, tasks, chatFacts, notices });
  if (writable && caller.via === 'mcp') recordUsageEvent(base, { kind: 'resume', restored: text !== '' });
  return {
    text: text || 'Nothing to resume here. Start with explore {intent}.',
    data: { text, stale, task: toTaskJson(task) },
  };
}
