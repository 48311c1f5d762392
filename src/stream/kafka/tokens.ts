import { GatewayError } from '../../base/errors.js';
import { type BearerToken, OAuthTokens, TokenError } from '../../base/oauth.js';
import { loadDriver } from '../../base/optional-driver.js';
import type { KafkaCluster } from './descriptor.js';

const MSK_SIGNER = 'aws-msk-iam-sasl-signer-js';

type TakeToken = (error: Error | null, token?: object) => void;

/**
 * The client's settings for SASL OAUTHBEARER, if the cluster takes tokens. librdkafka can fetch them itself only if it
 * was built with curl, and cannot sign them for MSK. `report` is told of each refresh, with its error if it failed.
 */
export async function tokenSettings(
  cluster: KafkaCluster,
  report: (error?: GatewayError) => void,
): Promise<object | undefined> {
  const nextToken = await tokenSource(cluster);
  if (!nextToken) return undefined;
  // Without a token the client would only say that connecting timed out.
  await nextToken().catch((cause) => Promise.reject(tokenError(cause)));
  const identity = { principal: cluster.oauth?.clientId ?? 'serdegate', extensions: cluster.oauthExtensions };
  const refresh = async (take: TakeToken): Promise<void> => {
    try {
      const { value, expiresMs } = await nextToken();
      report();
      // `lifetime` is an instant, despite its name.
      take(null, { tokenValue: value, lifetime: expiresMs, ...identity });
    } catch (cause) {
      report(tokenError(cause));
      take(tokenError(cause));
    }
  };
  return {
    'sasl.mechanism': 'OAUTHBEARER',
    // `take` throws if the client was closed in the meantime.
    oauthbearer_token_refresh_cb: (_: unknown, take: TakeToken): void => void refresh(take).catch(() => {}),
  };
}

async function tokenSource({ oauth, mskRegion }: KafkaCluster): Promise<(() => Promise<BearerToken>) | undefined> {
  if (oauth) {
    const tokens = new OAuthTokens(oauth);
    return () => tokens.current();
  }
  if (mskRegion === undefined) return undefined;
  const signer = await loadDriver(MSK_SIGNER, "MSK's IAM access", () => import('aws-msk-iam-sasl-signer-js'));
  return async () => {
    const { token, expiryTime } = await signer.generateAuthToken({ region: mskRegion }).catch(({ name }: Error) => {
      // A credential process's output may be in the message.
      throw new TokenError(`no AWS credentials could sign a token for MSK (${name}); check the profile or role`, true);
    });
    return { value: token, expiresMs: expiryTime };
  };
}

function tokenError(cause: unknown): GatewayError {
  const { isRefusal, message } = cause as TokenError;
  return new GatewayError(isRefusal ? 'broker_refused' : 'broker_unavailable', `Kafka: ${message}`);
}
