// Turns a Vue, Svelte or Astro component into TypeScript with the same offsets: its scripts, and one statement for each
// expression of its template. All other text becomes spaces.

export type ComponentKind = 'vue' | 'svelte' | 'astro';

const FRONT_MATTER = /^\s*---[^\S\n]*\n([\s\S]*?\n)?---/d;
const TAG_START = /<(\/?)([A-Za-z][\w.:-]*)/y;
const ATTRIBUTE_START = /\s*(?:(\/?>)|([^\s=>{/]*(?:\/(?!>))?)(\s*=\s*)?)/dy;
const VOID_ELEMENT = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|\/\*[\s\S]*?\*\//y;
const SVELTE_BLOCK = /^\{\s*([#:/@]\w+(?: if\b)?|\.\.\.)?/;
const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

class ComponentScanner {
  readonly code: string[];
  private readonly openElements: string[] = [];
  private readonly text: string;
  private readonly kind: ComponentKind;

  constructor(text: string, kind: ComponentKind) {
    this.text = text;
    this.kind = kind;
    this.code = text.replace(/[^\n]/g, ' ').split('');
  }

  scan(): void {
    const { text, kind } = this;
    const frontMatter = kind === 'astro' ? FRONT_MATTER.exec(text) : null;
    if (frontMatter?.indices?.[1]) this.copyStatements(...frontMatter.indices[1]);
    for (let offset = frontMatter?.[0].length ?? 0; offset < text.length;) {
      if (text.startsWith('<!--', offset)) offset = this.findEnd('-->', offset);
      else if (text[offset] === '<') offset = this.scanTag(offset);
      else if (text[offset] === '{' && kind !== 'vue') offset = this.scanBraces(offset);
      else if (text.startsWith('{{', offset)) offset = this.scanInterpolation(offset);
      else offset++;
    }
  }

  private findEnd(terminator: string, start: number): number {
    const index = this.text.indexOf(terminator, start);
    return index < 0 ? this.text.length : index + terminator.length;
  }

  private write(offset: number, code: string): void {
    for (let index = 0; index < code.length && offset + index < this.code.length; index++)
      this.code[offset + index] = code.charAt(index);
  }

  /** Copies a range of the text, and ends it with a semicolon at `end`. */
  private copyStatements(start: number, end: number): void {
    this.write(start, `${this.text.slice(start, end)};`);
  }

  /** The two characters before `start` become `0,`, so that an object literal is not read as a block. */
  private copyExpression(start: number, end: number): void {
    if (!this.text.slice(start, end).trim()) return;
    if (/^\s*(\{|function\b)/.test(this.text.slice(start, end))) this.write(start - 2, '0,');
    this.copyStatements(start, end);
  }

  private scanInterpolation(start: number): number {
    const end = this.findEnd('}}', start);
    this.copyExpression(start + 2, end - 2);
    return Math.max(end, start + 2);
  }

  private findClosingBrace(start: number): number {
    for (let offset = start, depth = 0; offset < this.text.length; offset++) {
      STRING_OR_COMMENT.lastIndex = offset;
      if (STRING_OR_COMMENT.test(this.text)) offset = STRING_OR_COMMENT.lastIndex - 1;
      else if (this.text[offset] === '{') depth++;
      else if (this.text[offset] === '}' && --depth === 0) return offset;
    }
    return this.text.length;
  }

  /** Scans an expression or a Svelte block tag. A block becomes a block statement, and its variables a `let`. */
  private scanBraces(start: number): number {
    const end = this.findClosingBrace(start);
    const content = this.text.slice(start, end);
    const [prefix = '', keyword = ''] = SVELTE_BLOCK.exec(content) ?? [];
    const bodyStart = start + prefix.length;
    if (keyword.startsWith('/') && this.kind === 'svelte') this.write(end, '}');
    else if (keyword === '#snippet')
      this.write(start, `${'function'.padEnd(prefix.length)}${content.slice(prefix.length)}{`);
    else if (/^(#each|#await|:then|:catch|@const)$/.test(keyword))
      this.scanBindingBlock(start, end, keyword, bodyStart);
    else {
      this.copyExpression(bodyStart, end);
      if (keyword.startsWith('#')) this.write(start, '{');
    }
    return end + 1;
  }

  private scanBindingBlock(start: number, end: number, keyword: string, bodyStart: number): void {
    const body = this.text.slice(bodyStart, end);
    if (!body.trim()) return;
    if (!keyword.startsWith('#')) {
      this.write(start, `${'let'.padEnd(bodyStart - start)}${body};`);
      return;
    }
    const statement = body
      .replace(/\s(as|then|catch)(?=\s)(?![\s\S]*\sas\s)/, (separator) => ','.padEnd(separator.length))
      .replace(/(?<=,[\s\S]*[\w\]}])\s(?=\([\s\S]*\)\s*$)/, ';');
    this.write(start, `${'{let[]'.padEnd(bodyStart - start)}=${statement.slice(1)};`);
  }

  private scanVueAttribute(name: string, nameStart: number, start: number, end: number): void {
    const value = this.text.slice(start, end);
    const loop = name === 'v-for' ? /^([\s\S]*?)\s(in|of)\s/.exec(value) : null;
    if (loop) {
      const variables = (loop[1] ?? '').replace(/^(\s*)\(([\s\S]*)\)(\s*)$/, '$1 $2 $3');
      this.write(nameStart, `${'let['.padEnd(start - nameStart)}${variables}] = ${value.slice(loop[0].length)};`);
    } else if (/^(#|v-slot|slot-scope$)/.test(name)) {
      if (value.trim()) this.write(nameStart, `${'let['.padEnd(start - nameStart)}${value}];`);
    } else if (/^([:@.]|v-)/.test(name) || (name === 'ref' && IDENTIFIER.test(value))) this.copyExpression(start, end);
  }

  /** Scans the value of an attribute, which starts at `start`. Returns the offset after it. */
  private scanAttributeValue(name: string, nameStart: number, start: number): number {
    const { text } = this;
    const quote = text.charAt(start);
    if (quote === '{' && this.kind !== 'vue') return this.scanBraces(start);
    if (quote !== '"' && quote !== "'") return start + text.slice(start, start + 1000).search(/[\s>]|$/);
    let end = start + 1;
    while (end < text.length && text[end] !== quote)
      end = text[end] === '{' && this.kind === 'svelte' ? this.scanBraces(end) : end + 1;
    if (this.kind === 'vue') this.scanVueAttribute(name, nameStart, start + 1, end);
    return end + 1;
  }

  /** Scans the attributes of a tag. Returns the offset after its `>`. */
  private scanAttributes(start: number): number {
    for (let offset = start; offset < this.text.length;) {
      ATTRIBUTE_START.lastIndex = offset;
      const attribute = ATTRIBUTE_START.exec(this.text);
      const [match = '', closing, name = '', equals] = attribute ?? [];
      const [nameStart = 0, nameEnd = 0] = attribute?.indices?.[2] ?? [];
      offset += match.length;
      if (closing) return offset;
      // A directive names a variable: `use:a`, or without a value `bind:a`, `class:a` and Vue's `:a`.
      const directive = this.kind === 'vue' ? /^(v-bind)?:/ : /^(use|transition|in|out|animate|bind|class|style):/;
      const [prefix = ''] = directive.exec(name) ?? [];
      const variable = name.slice(prefix.length).replace(/\|.*/, '');
      const isReference =
        prefix && IDENTIFIER.test(variable) && (!equals || /^(use|transition|in|out|animate):/.test(name));
      if (isReference)
        this.copyStatements(nameStart + prefix.length, Math.min(nameEnd, nameStart + prefix.length + variable.length));
      if (equals) offset = this.scanAttributeValue(name, nameStart, offset);
      else if (!name) offset = this.text[offset] === '{' && this.kind !== 'vue' ? this.scanBraces(offset) : offset + 1;
    }
    return this.text.length;
  }

  /** In Vue, an element becomes a block statement, which scopes the variables of `v-for` and of a slot. */
  private scanTag(start: number): number {
    TAG_START.lastIndex = start;
    const [tag, slash, name = ''] = TAG_START.exec(this.text) ?? [];
    if (!tag) return start + 1;
    const nameEnd = start + tag.length;
    const isRawText = /^(script|style|i18n|docs)$/.test(name) && !slash;
    const end = isRawText
      ? nameEnd + (/^(?:"[^"]*"|'[^']*'|[^>])*>/.exec(this.text.slice(nameEnd, nameEnd + 2000))?.[0].length ?? 0)
      : this.scanAttributes(nameEnd);
    const isSelfClosing = this.text[end - 2] === '/' || VOID_ELEMENT.test(name);
    if (isRawText && !isSelfClosing) {
      const contentEnd = this.findEnd(`</${name}`, end);
      const isScript = name === 'script' && !/\btype=["'][^"']*(json|template)/.test(this.text.slice(start, end));
      if (isScript) this.copyStatements(end, contentEnd - '</script'.length);
      return contentEnd;
    }
    if (/^[A-Z][\w.]*$/.test(name)) this.copyStatements(nameEnd - name.length, nameEnd);
    if (this.kind !== 'vue') return end;
    // Only an element that binds variables needs a scope, and those always have an end tag or are self-closing.
    const opensScope = /\s(v-for|v-slot|slot-scope|#)/.test(this.text.slice(nameEnd, end));
    if (opensScope) this.write(start, '{');
    if (!slash && !isSelfClosing) this.openElements.push(opensScope ? `{${name}` : name);
    const openIndex = slash ? this.openElements.findLastIndex((open) => open.replace('{', '') === name) : -1;
    const closesScope =
      openIndex < 0 ? opensScope && isSelfClosing : this.openElements.splice(openIndex)[0]?.startsWith('{');
    if (closesScope) this.write(end - 1, '}');
    return end;
  }
}

export function extractComponentCode(text: string, kind: ComponentKind): string {
  const scanner = new ComponentScanner(text, kind);
  scanner.scan();
  return scanner.code.join('');
}

/** True if `offset` is in a script element or in Astro's front matter, rather than in the template. */
export function isInComponentScript(text: string, offset: number): boolean {
  return (
    text.lastIndexOf('<script', offset) > text.lastIndexOf('</script', offset - 1) ||
    offset < (FRONT_MATTER.exec(text)?.[0].length ?? 0)
  );
}
