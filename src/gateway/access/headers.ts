/** The headers that access control reads, from either transport. */
export type RequestHeaders = Readonly<Record<string, string | string[] | undefined>>;
