// Generates docs/benchmarks/speed.svg from the ratio table in speed.md. Usage: node bench/plot.ts
import { readFileSync, writeFileSync } from 'node:fs';

const page = new URL('../docs/benchmarks/speed.md', import.meta.url);
const [header = [], ...rows] = readFileSync(page, 'utf8')
  .split('\n')
  .filter((line) => line.startsWith('| measure') || line.includes('×**'))
  .map((line) => line.slice(1, -1).split('|'));

const COLORS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7'];
const [LEFT, WIDTH, TOP, ROW_HEIGHT] = [300, 760, 56, 28];
const bottom = TOP + rows.length * ROW_HEIGHT;
const toXCoordinate = (ratio: number) =>
  (LEFT + (Math.log(ratio / 0.08) / Math.log(40 / 0.08)) * (WIDTH - LEFT - 20)).toFixed(1);
const renderText = (x: number | string, y: number, label: string, anchor = 'start') =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${label.trim()}</text>`;
const renderDot = (x: number | string, y: number, repository: number) =>
  `<circle cx="${x}" cy="${y}" r="5" fill="${COLORS[repository]}" fill-opacity=".85"/>`;

const shapes = [
  `<rect width="100%" height="100%" fill="#fff"/>`,
  renderText(12, 24, 'How many times better than codegraph'),
  ...header
    .slice(2)
    .flatMap((name, index) => [
      renderDot(LEFT + 130 + index * 80, 20, index),
      renderText(LEFT + 140 + index * 80, 24, name),
    ]),
  ...[0.1, 0.5, 1, 2, 5, 10, 20].flatMap((ratio) => [
    `<path d="M${toXCoordinate(ratio)} ${TOP - 14}V${bottom - 10}" stroke="${ratio === 1 ? '#333' : '#ddd'}"/>`,
    renderText(toXCoordinate(ratio), bottom + 8, `${ratio}×`, 'middle'),
  ]),
  ...rows.flatMap(([metric = '', , ...cells], row) => [
    renderText(LEFT - 10, TOP + row * ROW_HEIGHT + 4, metric, 'end'),
    ...cells.map((cell, index) =>
      renderDot(toXCoordinate(Number(/([\d.]+)×/.exec(cell)?.[1])), TOP + row * ROW_HEIGHT + index * 3 - 4, index),
    ),
  ]),
];
const sizeAttributes = `width="${WIDTH}" height="${bottom + 22}"`;
writeFileSync(
  new URL('speed.svg', page),
  `<svg xmlns="http://www.w3.org/2000/svg" ${sizeAttributes} font-family="sans-serif" font-size="12">\n<title>ctxos against codegraph</title>\n${shapes.join('\n')}\n</svg>\n`,
);
