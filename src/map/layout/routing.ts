// Layout step 2: routes the links. Horizontal segments run only in the channels between rows. A vertical segment
// crosses a row only to the left of that column's station, which is shifted right. So no route overlaps a station,
// label or badge.
import type { Grid, GridConnection, GridStop } from './grid.ts';

/** A straight segment in one of several parallel lanes. `start` and `end` are inclusive. */
interface LaneSegment {
  readonly start: number;
  readonly end: number;
  lane: number;
}

/** `start` and `end` are channel indexes. Channel `n` is below row `n`, so it crosses rows `start + 1` to `end`. */
export interface VerticalSegment extends LaneSegment {
  readonly column: number;
  /** The rows of the stations at its ends. If empty, it runs in the gutter to the left of the column. */
  readonly ports: readonly number[];
  /** The signed distance, in columns, to the next segment. It determines the order of adjacent lanes. */
  readonly horizontalOffset: number;
}

export interface Route {
  readonly connection: GridConnection;
  /** The endpoint with the lower row index. */
  readonly upper: GridStop;
  readonly lower: GridStop;
  /** From `upper` to `lower`. Each is joined to the next in the channel where it ends. */
  readonly verticalSegments: readonly VerticalSegment[];
}

/** The number of lanes between a station and a route that passes it. */
export const STATION_CLEARANCE_LANES = 3;

export const crossesRow = ({ start, end }: VerticalSegment, row: number) => row > start && row <= end;
const doSegmentsOverlap = (a: LaneSegment, b: LaneSegment) => a.start <= b.end && a.end >= b.start;
const getRowSpan = ({ from, to }: GridConnection) => Math.abs(from.row - to.row);

export function planRoutes({ lines, connections }: Grid): Route[] {
  // Longer routes are planned first and lie further left, so a later route cannot cross a station that already has one.
  const blockedCells = new Set(
    lines.flatMap(({ stops: [first] }) => (first ? `${first.row} ${first.column - 1}` : [])),
  );
  return connections
    .toSorted((a, b) => getRowSpan(b) - getRowSpan(a))
    .map((connection) => {
      const { from, to } = connection;
      const [upper, lower] = from.row <= to.row ? [from, to] : [to, from];
      const [top, bottom] = [upper.row, Math.max(upper.row, lower.row - 1)];
      const crossedRows = Array.from({ length: bottom - top }, (_, index) => top + 1 + index);
      const isColumnFree = (column: number) => crossedRows.every((row) => !blockedCells.has(`${row} ${column}`));
      const createSegment = (
        column: number,
        start: number,
        end: number,
        targetColumn: number,
        ...stops: GridStop[]
      ): VerticalSegment => {
        if (end > start) for (const { row } of stops) blockedCells.add(`${row} ${column}`);
        return {
          column,
          start,
          end,
          lane: 0,
          horizontalOffset: targetColumn - column,
          ports: stops.map(({ row }) => row),
        };
      };
      const [upperColumn, lowerColumn] = [upper.column, lower.column];
      const createRoute = (...verticalSegments: VerticalSegment[]) => ({
        connection,
        upper,
        lower,
        verticalSegments,
      });
      if (isColumnFree(upperColumn) && upperColumn === lowerColumn)
        return createRoute(createSegment(upperColumn, top, bottom, upperColumn, upper, lower));
      if (isColumnFree(upperColumn))
        return createRoute(
          createSegment(upperColumn, top, bottom, lowerColumn, upper),
          createSegment(lowerColumn, bottom, bottom, upperColumn, lower),
        );
      if (isColumnFree(lowerColumn))
        return createRoute(
          createSegment(upperColumn, top, top, lowerColumn, upper),
          createSegment(lowerColumn, top, bottom, upperColumn, lower),
        );
      const gutter = lowerColumn > upperColumn ? lowerColumn : Math.min(upperColumn, lowerColumn + 1);
      return createRoute(
        createSegment(upperColumn, top, top, gutter - 0.5, upper),
        createSegment(gutter, top, bottom, lowerColumn),
        createSegment(lowerColumn, bottom, bottom, gutter - 0.5, lower),
      );
    });
}

/** Assigns lanes to one column's vertical segments, in the order of `planRoutes`. Returns the lane count. */
export function assignColumnLanes(verticalSegments: readonly VerticalSegment[]): number {
  const zeroLengthSegments = verticalSegments
    .filter(({ start, end }) => start === end)
    .sort((a, b) => a.horizontalOffset - b.horizontalOffset);
  const placed: VerticalSegment[] = [];
  for (const segment of [...verticalSegments.filter(({ start, end }) => start < end), ...zeroLengthSegments]) {
    for (const other of placed.filter((placedSegment) => doSegmentsOverlap(placedSegment, segment))) {
      const gap = segment.ports.some((row) => crossesRow(other, row)) ? STATION_CLEARANCE_LANES : 1;
      segment.lane = Math.max(segment.lane, other.lane + gap);
    }
    placed.push(segment);
  }
  return placed.reduce((lanes, { lane }) => Math.max(lanes, lane + 1), 0);
}

/** Assigns the first free lane to each vertical segment of a gutter. Returns the lane count. */
export function assignGutterLanes(verticalSegments: readonly VerticalSegment[]): number {
  const lanes: LaneSegment[][] = [];
  for (const segment of verticalSegments.toSorted((a, b) => a.horizontalOffset - b.horizontalOffset)) {
    const freeLane = lanes.findIndex((lane) => !lane.some((other) => doSegmentsOverlap(other, segment)));
    segment.lane = freeLane < 0 ? lanes.push([]) - 1 : freeLane;
    lanes[segment.lane]?.push(segment);
  }
  return lanes.length;
}

/** A horizontal segment in a channel. */
export interface HorizontalSegment extends LaneSegment {
  /** The x coordinates of the ends that continue upwards (`ups`) and downwards (`downs`). */
  readonly ups: readonly number[];
  readonly downs: readonly number[];
}

const countCrossings = (above: HorizontalSegment, below: HorizontalSegment) =>
  above.downs.filter((x) => x > below.start && x < below.end).length +
  below.ups.filter((x) => x > above.start && x < above.end).length;

/** Orders a channel's horizontal segments to reduce crossings, and assigns their lanes. Returns the lane count. */
export function assignChannelLanes(segments: readonly HorizontalSegment[]): number {
  const stack: HorizontalSegment[] = [];
  for (const segment of segments.toSorted((a, b) => a.end - a.start - (b.end - b.start))) {
    let [bestIndex, minCost, cost] = [0, 0, 0];
    stack.forEach((other, index) => {
      cost += countCrossings(other, segment) - countCrossings(segment, other);
      if (cost < minCost) [bestIndex, minCost] = [index + 1, cost];
    });
    stack.splice(bestIndex, 0, segment);
  }
  let laneCount = 0;
  stack.forEach((segment, index) => {
    const above = stack.slice(0, index).filter((other) => doSegmentsOverlap(other, segment));
    segment.lane = above.reduce((lane, other) => Math.max(lane, other.lane + 1), 0);
    laneCount = Math.max(laneCount, segment.lane + 1);
  });
  return laneCount;
}
