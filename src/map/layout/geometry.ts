/** The layout input. A station on several lines is a transfer station; stations on no line form a final gray line. */
export interface Network {
  readonly stations: readonly { readonly id: string; readonly name: string }[];
  readonly lines: readonly {
    readonly id: string;
    readonly name: string;
    readonly color?: string | undefined;
    readonly stations: readonly string[];
  }[];
  readonly links: readonly { readonly id: string; readonly from: string; readonly to: string }[];
}

export type Point = readonly [x: number, y: number];

export interface Box {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Label extends Box {
  /** The name, truncated to the maximum label length. */
  readonly text: string;
}

export interface LineShape {
  readonly id: string;
  readonly color: string;
  readonly badge: Label;
  readonly points: readonly Point[];
}

/** A station has one stop on each of its lines. Its box is drawn with fully rounded ends. */
export interface StopShape extends Box {
  readonly station: string;
  readonly line: string;
  readonly color: string;
  /** A route starts or ends here. */
  readonly isTransfer: boolean;
  readonly label: Label;
}

/**
 * A link or, without `link`, the connection between two stops of one station. It starts and ends at the edge of a stop.
 */
export interface RouteShape {
  readonly link?: string;
  readonly from: string;
  readonly to: string;
  readonly color: string;
  readonly points: readonly Point[];
}

/** Coordinates are in pixels from the top left. Every segment is horizontal or vertical. */
export interface Layout {
  readonly width: number;
  readonly height: number;
  readonly lines: readonly LineShape[];
  readonly stops: readonly StopShape[];
  readonly routes: readonly RouteShape[];
}

/** Returns SVG path data through `points`, with corners rounded by at most `radius` pixels. */
export function buildRoundedPath(points: readonly Point[], radius: number): string {
  const commands = points.map(([x, y], index) => {
    const [previous, next] = [points[index - 1], points[index + 1]];
    if (!previous || !next) return `${previous ? 'L' : 'M'}${x} ${y}`;
    const cornerRadius = Math.min(
      radius,
      ...[previous, next].map(([otherX, otherY]) => (Math.abs(otherX - x) + Math.abs(otherY - y)) / 2),
    );
    const formatPointToward = ([otherX, otherY]: Point) =>
      `${x + Math.sign(otherX - x) * cornerRadius} ${y + Math.sign(otherY - y) * cornerRadius}`;
    return `L${formatPointToward(previous)}Q${x} ${y} ${formatPointToward(next)}`;
  });
  return commands.join('');
}
