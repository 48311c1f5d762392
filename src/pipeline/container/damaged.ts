import { GatewayError } from '../../base/errors.js';

export function damaged(detail: string, offset: number | undefined): GatewayError {
  return new GatewayError('malformed_binary', `the container file is damaged: ${detail}`, { offset });
}
