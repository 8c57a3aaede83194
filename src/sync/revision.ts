/** Returns the sequence number in a revision, `<seq>.<hash>`. It is not in protocol.ts, which loads zod. */
export const getRevisionSequence = (revision: string) => Number.parseInt(revision, 10);
