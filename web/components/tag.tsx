import './tag.css';

const TAG_CLASS_PATTERNS = {
  success: /^(pass|passed|done|accepted|applied|fresh|running|set up|online)$/,
  failure: /^(fail|failed|timeout|lost|sensitive|missing|hub not responding|token revoked|sync failed)$/,
  warning: /^(outdated|pending|doing|stale|re-verify|unreviewed|conflict|off)$/,
};

export const Tag = ({ children }: { children: string }) => (
  <span class={`tag ${Object.entries(TAG_CLASS_PATTERNS).find(([, pattern]) => pattern.test(children))?.[0] ?? ''}`}>
    {children}
  </span>
);
