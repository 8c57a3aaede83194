// Layout step 3: converts the grid and routes to pixels. This directory has no outside imports, so it also runs in a
// browser.
import type { Layout, LineShape, Network, Point, RouteShape, StopShape } from './geometry.ts';
import { buildGrid, type Grid, type GridLine, type GridStop } from './grid.ts';
import {
  assignChannelLanes,
  assignColumnLanes,
  assignGutterLanes,
  crossesRow,
  type HorizontalSegment,
  planRoutes,
  type Route,
  STATION_CLEARANCE_LANES,
  type VerticalSegment,
} from './routing.ts';
import { measureTextWidth } from './text.ts';

const MARGIN = 28;
/** The distance between parallel routes. All lengths here are in pixels. */
const LANE_SPACING = 8;
const STOP_RADIUS = 7;
const TRANSFER_RADIUS = 9;
const LABEL = { height: 17, rise: 28, indent: 10, gap: 12 };
const BADGE = { height: 26, padding: 12, gap: 8 };
const MIN_COLUMN_WIDTH = 72;
/** The distance from a row's line to the channel below it. */
const ROW_BOTTOM_PADDING = 26;

const getOrZero = (values: readonly number[], index: number) => values[index] ?? 0;
const getBadgeWidth = ({ text }: GridLine) => measureTextWidth(text) + 2 * BADGE.padding;

/** The range of lanes that a stop covers. Its label starts after `lastAbove`, the last lane that enters from above. */
interface Ports {
  first: number;
  last: number;
  lastAbove: number | undefined;
}

function collectPorts(routes: readonly Route[]): Map<GridStop, Ports> {
  const ports = new Map<GridStop, Ports>();
  const addPort = (stop: GridStop, lane = 0, isAbove = false) => {
    const { first = lane, last = lane, lastAbove } = ports.get(stop) ?? {};
    const above = isAbove ? Math.max(lane, lastAbove ?? 0) : lastAbove;
    ports.set(stop, { first: Math.min(first, lane), last: Math.max(last, lane), lastAbove: above });
  };
  for (const { upper, lower, verticalSegments } of routes) {
    addPort(upper, verticalSegments[0]?.lane);
    addPort(lower, verticalSegments.at(-1)?.lane, lower.row > upper.row);
  }
  return ports;
}

const getLabelOffset = ({ first, lastAbove }: Ports) =>
  lastAbove === undefined ? first * LANE_SPACING - STOP_RADIUS : lastAbove * LANE_SPACING + LABEL.indent;

/**
 * Computes, for each column, the x coordinate of the first gutter lane (`gutters`) and the first station lane
 * (`lefts`).
 */
function measureColumns(grid: Grid, routes: readonly Route[]) {
  const verticalSegments = routes.flatMap((route) => route.verticalSegments);
  const lanes = Array.from({ length: grid.columns + 1 }, (_, column) => {
    const columnSegments = verticalSegments.filter((segment) => segment.column === column);
    const portSegments = columnSegments.filter(({ ports }) => ports.length > 0);
    return {
      portSegments,
      gutter: assignGutterLanes(columnSegments.filter(({ ports }) => ports.length === 0)),
      stationLaneCount: assignColumnLanes(portSegments),
    };
  });
  const portsByStop = collectPorts(routes);
  const getPorts = (stop: GridStop): Ports => {
    const crossingSegments = lanes[stop.column]?.portSegments.filter((segment) => crossesRow(segment, stop.row)) ?? [];
    const firstFreeLane = crossingSegments.reduce(
      (lane, other) => Math.max(lane, other.lane + STATION_CLEARANCE_LANES),
      0,
    );
    return portsByStop.get(stop) ?? { first: firstFreeLane, last: firstFreeLane, lastAbove: undefined };
  };
  const widths = lanes.map(({ stationLaneCount }, column) =>
    column === 0 ? 0 : Math.max(MIN_COLUMN_WIDTH, stationLaneCount * LANE_SPACING + LABEL.gap),
  );
  const widenColumn = (column: number, width: number) => {
    widths[column] = Math.max(getOrZero(widths, column), width);
  };
  for (const stop of grid.rows.flat())
    widenColumn(stop.column, getLabelOffset(getPorts(stop)) + measureTextWidth(stop.text) + LABEL.gap);
  for (const line of grid.lines) widenColumn((line.stops[0]?.column ?? 1) - 1, getBadgeWidth(line) + BADGE.gap);
  const [gutters, lefts]: [number[], number[]] = [[], []];
  let x = MARGIN;
  lanes.forEach(({ gutter }, column) => {
    gutters.push(x);
    lefts.push(column === 0 ? x : x + gutter * LANE_SPACING + TRANSFER_RADIUS + 3);
    x = getOrZero(lefts, column) + getOrZero(widths, column);
  });
  const getSegmentX = ({ column, ports, lane }: VerticalSegment) =>
    getOrZero(ports.length > 0 ? lefts : gutters, column) + lane * LANE_SPACING;
  return { getPorts, isTransfer: (stop: GridStop) => portsByStop.has(stop), gutters, lefts, right: x, getSegmentX };
}

function buildHorizontalSegments(
  { upper, lower, verticalSegments }: Route,
  getSegmentX: (segment: VerticalSegment) => number,
) {
  return verticalSegments.slice(1).map((next, index) => {
    const previous = verticalSegments[index] ?? next;
    const [from, to] = [getSegmentX(previous), getSegmentX(next)];
    const ends = upper.row === lower.row ? { ups: [from, to], downs: [] } : { ups: [from], downs: [to] };
    const segment: HorizontalSegment = {
      start: Math.min(from, to) - LANE_SPACING,
      end: Math.max(from, to) + LANE_SPACING,
      lane: 0,
      ...ends,
    };
    return { segment, from, to, channel: previous.end };
  });
}

/** A line wraps after `maxRowLength` stops. The default depends on the size of `network`. */
export function computeLayout(network: Network, maxRowLength?: number): Layout {
  const grid = buildGrid(network, maxRowLength);
  const plannedRoutes = planRoutes(grid);
  const { getPorts, isTransfer, gutters, lefts, right, getSegmentX } = measureColumns(grid, plannedRoutes);
  const horizontalSegments = plannedRoutes.map((route) => buildHorizontalSegments(route, getSegmentX));
  const allHorizontalSegments = horizontalSegments.flat();
  let bottom = MARGIN - LANE_SPACING;
  const rowYs = grid.rows.map((_, row) => {
    const y = bottom + LABEL.rise + 6;
    const lanes = assignChannelLanes(
      allHorizontalSegments.filter(({ channel }) => channel === row).map(({ segment }) => segment),
    );
    bottom = y + ROW_BOTTOM_PADDING + Math.max(lanes, 1) * LANE_SPACING;
    return y;
  });

  const buildStopShape = (stop: GridStop): StopShape => {
    const ports = getPorts(stop);
    const { first, last } = ports;
    const radius = isTransfer(stop) ? TRANSFER_RADIUS : STOP_RADIUS;
    const [x, y] = [getOrZero(lefts, stop.column), getOrZero(rowYs, stop.row)];
    const { station, text, line } = stop;
    return {
      station,
      line: line.id,
      color: line.color,
      isTransfer: isTransfer(stop),
      x: x + first * LANE_SPACING - radius,
      y: y - radius,
      width: (last - first) * LANE_SPACING + 2 * radius,
      height: 2 * radius,
      label: {
        text,
        x: x + getLabelOffset(ports),
        y: y - LABEL.rise,
        width: measureTextWidth(text),
        height: LABEL.height,
      },
    };
  };

  const buildLineShape = (line: GridLine): LineShape => {
    const [first, last] = [line.stops[0], line.stops.at(-1)] as [GridStop, GridStop];
    const [start, width] = [getOrZero(gutters, first.column) - BADGE.gap, getBadgeWidth(line)];
    const y = getOrZero(rowYs, first.row);
    const turns = line.rows.slice(1).flatMap((_, index): Point[] => {
      const x = index % 2 === 0 ? right + LANE_SPACING : getOrZero(gutters, first.column) - BADGE.gap;
      return [0, 1].map((step) => [x, getOrZero(rowYs, first.row + index + step)]);
    });
    const end = buildStopShape(last);
    return {
      id: line.id,
      color: line.color,
      badge: { text: line.text, x: start - width, y: y - BADGE.height / 2, width, height: BADGE.height },
      points: [[start, y], ...turns, [end.x + end.width / 2, getOrZero(rowYs, last.row)]],
    };
  };

  const buildRouteShape = (
    { connection: { link, from, to }, upper, lower, verticalSegments }: Route,
    index: number,
  ): RouteShape => {
    const [first, last] = [verticalSegments[0], verticalSegments.at(-1)] as [VerticalSegment, VerticalSegment];
    const points: Point[] = [
      [getSegmentX(first), getOrZero(rowYs, upper.row) + TRANSFER_RADIUS],
      ...(horizontalSegments[index] ?? []).flatMap((horizontalSegment) =>
        [horizontalSegment.from, horizontalSegment.to].map(
          (x): Point => [
            x,
            getOrZero(rowYs, horizontalSegment.channel) +
              ROW_BOTTOM_PADDING +
              horizontalSegment.segment.lane * LANE_SPACING,
          ],
        ),
      ),
      [getSegmentX(last), getOrZero(rowYs, lower.row) + (lower.row === upper.row ? TRANSFER_RADIUS : -TRANSFER_RADIUS)],
    ];
    const ends = { from: from.station, to: to.station, color: from.line.color };
    return { ...(link ? { link } : {}), ...ends, points: from === upper ? points : points.reverse() };
  };

  return {
    width: right + LANE_SPACING + MARGIN,
    height: bottom + MARGIN - LANE_SPACING,
    lines: grid.lines.map(buildLineShape),
    stops: grid.rows.flat().map(buildStopShape),
    routes: plannedRoutes.map(buildRouteShape),
  };
}
