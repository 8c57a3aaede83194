import { formatAnswer, formatLocations, formatNoFindings, formatWorkingSet } from '../formatters/index.ts';
import { buildResumeBrief, DEFAULT_LIST_BUDGET, deliverWorkingSet, exploreIntent } from '../session/index.ts';
import { TokenBudget } from '../text/index.ts';
import { recordCodeReplySize } from '../workspace/index.ts';
import { runInspect } from './inspect.ts';
import { defineOperation } from './operation.ts';
import { exploreSchema } from './schemas/explore.ts';

export const operations = [
  defineOperation({
    ...exploreSchema,
    async run({ intent: rawIntent, paths, budget: requestedBudget }, context) {
      const [intent, budget] = [rawIntent?.trim(), requestedBudget ?? DEFAULT_LIST_BUDGET];
      if (!intent && paths?.length) {
        const { text, miss } = await runInspect({ paths, view: 'outline', budget }, context);
        return { text, json: miss && { text, error: miss }, isMiss: miss !== undefined };
      }
      if (!intent) {
        const { text, data } = await buildResumeBrief(context, budget);
        return { text, json: data };
      }
      const exploration = await exploreIntent(context, { intent, paths, budget: requestedBudget });
      if (exploration.kind === 'answer') return formatAnswer(exploration);
      if (exploration.findings.length === 0) return formatNoFindings(exploration, new TokenBudget(budget));
      if (exploration.kind === 'locations') return formatLocations(exploration, new TokenBudget(budget));
      // The usage metrics and the record of sent code depend on what fits, so the reply is formatted here.
      const { text, json, shownBlocks } = deliverWorkingSet(context, exploration, formatWorkingSet);
      const shownPaths = shownBlocks.flatMap(({ file, role }) => (role === 'candidate' ? file.path : []));
      await recordCodeReplySize(context, 'explore', text, [...new Set(shownPaths)]);
      return { text, json };
    },
    format: ({ text }) => text,
    toJson: ({ json }) => json,
    hasFailed: (result) => 'isMiss' in result && result.isMiss === true,
  }),
];
