// The limits of the sync protocol, which the hub and its clients share.
export const SYNC_LIMITS = {
  /** The size of one item's body. D1 limits a row to 2 MB. */
  itemBytes: 1_500_000,
  requestBytes: 8 * 2 ** 20,
  /** The total size of the bodies in a page or a push, before JSON escaping, which can double it. */
  pageBytes: 2 * 2 ** 20,
  pageItems: 500,
  /** A blob is transferred in up to `parts` parts of this size. */
  partBytes: 2 ** 20,
  parts: 51,
  requestsPerMinute: 1200,
};
