export declare function loadMarkdownIt(): typeof import('./markdown-it.ts').MarkdownIt;
