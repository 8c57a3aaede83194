import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { buildRoundedPath } from './geometry.ts';
import { computeLayout } from './layout.ts';
import { optimizeStationOrder } from './station-order.ts';

const nameArbitrary = fc.oneof(
  fc.string({ minLength: 1, maxLength: 40 }),
  fc.string({ unit: 'grapheme', maxLength: 12 }),
);
const networkArbitrary = fc.integer({ min: 1, max: 60 }).chain((size) => {
  const idArbitrary = fc.nat(size - 1).map((index) => `s${index}`);
  return fc
    .record({
      names: fc.array(nameArbitrary, { minLength: size, maxLength: size }),
      lines: fc.array(
        fc.record({ name: nameArbitrary, stations: fc.uniqueArray(idArbitrary, { maxLength: 35, size: 'max' }) }),
        {
          maxLength: 6,
        },
      ),
      links: fc.array(fc.record({ from: idArbitrary, to: idArbitrary }), { maxLength: 40, size: 'max' }),
    })
    .map(({ names, lines, links }) => ({
      stations: names.map((name, index) => ({ id: `s${index}`, name })),
      lines: lines.map((line, index) => ({ id: `c${index}`, ...line })),
      links: links.map((link, index) => ({ id: `l${index}`, ...link })),
    }));
});

const assertForAllLayouts = (check) =>
  fc.assert(
    fc.property(networkArbitrary, (network) => check(computeLayout(network), network)),
    { seed: 8, numRuns: 120 },
  );
const doBoxesOverlap = (a, b) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
const containsPoint = (box, [x, y]) => x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
const listLabels = ({ stops, lines }) => [...stops.map(({ label }) => label), ...lines.map(({ badge }) => badge)];

/** Returns the bounding box of each segment's stroke. */
const getStrokeBoxes = ({ points }, halfWidth) =>
  points.slice(1).map(([x, y], index) => {
    const [fromX, fromY] = points[index];
    const [width, height] = [Math.abs(x - fromX), Math.abs(y - fromY)];
    const [dx, dy] = width === 0 ? [halfWidth, 0] : [0, halfWidth];
    return {
      x: Math.min(x, fromX) - dx,
      y: Math.min(y, fromY) - dy,
      width: width + 2 * dx,
      height: height + 2 * dy,
      isVertical: width === 0,
    };
  });

describe('for any network', () => {
  test('no label overlaps another, or a station, and all lie inside the bounds', () =>
    assertForAllLayouts((layout) => {
      const boxes = [...listLabels(layout), ...layout.stops];
      expect(boxes.filter((a, index) => boxes.slice(index + 1).some((b) => doBoxesOverlap(a, b)))).toEqual([]);
      const bounds = { x: 0, y: 0, width: layout.width, height: layout.height };
      const corners = boxes.flatMap(({ x, y, width, height }) => [
        [x, y],
        [x + width, y + height],
      ]);
      const points = [...layout.lines, ...layout.routes].flatMap((shape) => shape.points);
      expect([...corners, ...points].filter((point) => !containsPoint(bounds, point))).toEqual([]);
    }));

  test('no line or route passes through a label or an unrelated station', () =>
    assertForAllLayouts((layout) => {
      for (const line of layout.lines) {
        const obstacles = [...listLabels(layout), ...layout.stops.filter((stop) => stop.line !== line.id)];
        expect(
          getStrokeBoxes(line, 4).filter((stroke) => obstacles.some((box) => doBoxesOverlap(stroke, box))),
        ).toEqual([]);
      }
      const obstacles = [...listLabels(layout), ...layout.stops];
      const strokes = layout.routes.flatMap((route) => getStrokeBoxes(route, 3));
      expect(strokes.filter((stroke) => obstacles.some((box) => doBoxesOverlap(stroke, box)))).toEqual([]);
    }));

  test('routes join their stations at right angles, and never overlap', () =>
    assertForAllLayouts(({ routes, stops }, network) => {
      const links = network.links.filter(({ from, to }) => from !== to).map(({ id }) => id);
      expect(routes.flatMap(({ link }) => link ?? []).sort()).toEqual(links.sort());
      for (const { from, to, points } of routes) {
        expect(points.slice(1).every(([x, y], index) => (x === points[index][0]) !== (y === points[index][1]))).toBe(
          true,
        );
        expect(stops.find((stop) => containsPoint(stop, points[0]))).toMatchObject({ station: from, isTransfer: true });
        expect(stops.find((stop) => containsPoint(stop, points.at(-1)))).toMatchObject({
          station: to,
          isTransfer: true,
        });
      }
      const strokes = routes.flatMap((route) => getStrokeBoxes(route, 2));
      const overlapsLaterStroke = (a, index) =>
        strokes.slice(index + 1).some((b) => a.isVertical === b.isVertical && doBoxesOverlap(a, b));
      expect(strokes.filter(overlapsLaterStroke)).toEqual([]);
    }));

  test('every station is drawn, and each line visits its stations in order', () =>
    assertForAllLayouts(({ lines, stops }, network) => {
      expect(new Set(stops.map(({ station }) => station)).size).toBe(network.stations.length);
      for (const { id, stations } of network.lines.filter((line) => line.stations.length > 0)) {
        const { points } = lines.find((line) => line.id === id);
        const visitedStops = points.slice(1).flatMap(([x, y], index) => {
          const [fromX, fromY] = points[index];
          return stops
            .filter((stop) => fromY === y && stop.y + stop.height / 2 === y)
            .filter((stop) => stop.x + stop.width >= Math.min(x, fromX) && stop.x <= Math.max(x, fromX))
            .sort((a, b) => (a.x - b.x) * (x - fromX));
        });
        expect(visitedStops.map(({ station }) => station)).toEqual(stations);
      }
    }));
});

test('an empty network has an empty layout', () => {
  expect(computeLayout({ stations: [], lines: [], links: [] })).toMatchObject({ lines: [], stops: [], routes: [] });
});

test('optimizeStationOrder straightens crossed links, and moves only movable stations', () => {
  const lines = ['abcdefghij', 'qrstuvwxyz'].map((id) => ({ id, name: id, stations: [...id] }));
  const stations = lines.flatMap((line) => line.stations.map((id) => ({ id, name: id })));
  const links = ['az', 'by', 'jq'].map((id) => ({ id, from: id[0], to: id[1] }));
  const reorderedLines = optimizeStationOrder({ stations, lines, links }, (line) => line === 'qrstuvwxyz');
  expect(reorderedLines.map((line) => line.stations.join(''))).toEqual(['abcdefghij', 'zyrstuvwxq']);
  expect(computeLayout({ stations, lines: reorderedLines, links }).routes.map(({ points }) => points.length)).toEqual([
    2, 2, 2,
  ]);
});

test('every stop of a row is shifted to align with its linked stop', () => {
  const lines = ['ab', 'qrstuvwx'].map((id) => ({ id, name: id, stations: [...id] }));
  const stations = lines.flatMap((line) => line.stations.map((id) => ({ id, name: id })));
  const links = ['av', 'bw'].map((id) => ({ id, from: id[0], to: id[1] }));
  expect(computeLayout({ stations, lines, links }).routes.map(({ points }) => points.length)).toEqual([2, 2]);
});

test('a corner is rounded by no more than half its shorter side', () => {
  expect(
    buildRoundedPath(
      [
        [0, 0],
        [0, 40],
        [6, 40],
      ],
      8,
    ),
  ).toBe('M0 0L0 37Q0 40 3 40L6 40');
});
