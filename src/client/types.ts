import type { Client, ClientPathsWithMethod, FetchResponse, MaybeOptionalInit } from 'openapi-fetch';
import type { paths } from '../../openapi/types.js';

type Method = 'get' | 'put' | 'post' | 'patch' | 'delete';

/** openapi-fetch maps over every object type in a reply, which leaves a Uint8Array without its methods. */
type WithBytes<Data> = Data extends { BYTES_PER_ELEMENT: number } ? Uint8Array<ArrayBuffer> : Data;
type Result<Reply> = { [Key in keyof Reply]: Key extends 'data' ? WithBytes<Reply[Key]> : Reply[Key] };

type Call<Verb extends Method> = <
  Path extends ClientPathsWithMethod<Client<paths>, Verb>,
  Init extends MaybeOptionalInit<paths[Path], Verb>,
>(
  url: Path,
  ...init: undefined extends MaybeOptionalInit<paths[Path], Verb> ? [Init?] : [Init]
) => Promise<Result<FetchResponse<NonNullable<paths[Path][Verb]>, Init, `${string}/${string}`>>>;

export interface GatewayClient extends Pick<Client<paths>, 'use' | 'eject'> {
  GET: Call<'get'>;
  PUT: Call<'put'>;
  POST: Call<'post'>;
  PATCH: Call<'patch'>;
  DELETE: Call<'delete'>;
}
