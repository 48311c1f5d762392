import { createServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { AccessControl } from '../../gateway/access/access-control.js';
import { Admission } from '../../gateway/access/admission.js';
import { authenticator } from '../../gateway/access/credentials.js';
import { Traffic } from '../../gateway/access/traffic.js';
import type { Gateway } from '../../gateway/gateway.js';
import { turnReadinessOff } from '../../gateway/readiness.js';
import { createGrpcServer } from '../../grpc/server.js';
import { SERVICES } from '../../grpc/services/all.js';
import { ROUTES } from '../../http/routes/all.js';
import { OPERATIONS_ROUTES } from '../../http/routes/operations.js';
import { createHttpServer } from '../../http/server.js';
import type { Settings } from '../settings/settings.js';
import { listen } from './listen.js';
import { manageMemory } from './manage-memory.js';
import { type OnClose, openGateway } from './open-gateway.js';
import { readSecurity, type Security } from './security.js';

const DRAIN_POLL_MS = 10;
/** The time allowed for the last replies to be sent, and for handlers to notice that their connections have closed. */
const CLOSE_GRACE_MS = 1000;

export interface RunningServer {
  url: string;
  grpcAddress: string;
  adminUrl?: string;
  gateway: Gateway;
  /** Turns readiness off, lets the requests under way finish, and closes the gateway's parts. */
  stop(): Promise<void>;
}

export async function startServer(settings: Settings, log: Logger): Promise<RunningServer> {
  const closers: (() => unknown)[] = [];
  const onClose: OnClose = (close) => closers.push(close);
  async function stop(): Promise<void> {
    const failures: unknown[] = [];
    for (const close of closers.splice(0).reverse()) {
      try {
        await close();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }

  try {
    const { memory } = settings;
    onClose(manageMemory(memory, (message) => log.warn({ memory }, message)));
    const security = await readSecurity(settings);
    const gateway = await openGateway(settings, log, onClose);
    return { ...(await startListeners(settings, security, gateway, onClose)), gateway, stop };
  } catch (error) {
    await stop().catch((err) => log.error({ err }, 'closing failed'));
    throw error;
  }
}

async function startListeners(
  settings: Settings,
  { authenticate, origins, socketOrigins, adminOrigins, tls }: Security,
  gateway: Gateway,
  onClose: OnClose,
): Promise<Omit<RunningServer, 'gateway' | 'stop'>> {
  const { host, port, socket, grpcPort, grpcSocket, adminAddress } = settings;
  const admission = new Admission(settings.maxInFlightBytes, settings.clientTimeout);
  onClose(() => admission.close());
  const traffic = new Traffic(gateway.log);
  gateway.metrics.push(...traffic.metrics(admission));
  const accessAt = (path?: string): AccessControl => ({
    authenticate,
    origins: path ? socketOrigins : origins,
    admission,
    traffic,
  });

  let adminUrl: string | undefined;
  if (adminAddress) {
    // Probes come with no credentials, and must be answered when the API is full.
    const spare = new Admission(settings.maxInFlightBytes, settings.clientTimeout);
    const access = { authenticate: authenticator([]), origins: adminOrigins, admission: spare, traffic };
    onClose(() => spare.close());
    const admin = await listen(
      await createHttpServer(OPERATIONS_ROUTES, gateway, access),
      adminAddress,
      '--admin-address',
    );
    onClose(admin.destroy);
    adminUrl = `http://${admin.address}`;
  }

  onClose(() => untilIdle(admission, CLOSE_GRACE_MS));
  const httpServer = await createHttpServer(ROUTES, gateway, accessAt(socket), tls);
  const http = await listen(httpServer, { host, port, path: socket }, socket ? '--socket' : '--port');
  onClose(http.destroy);

  const grpcServer = createGrpcServer(SERVICES, gateway, accessAt(grpcSocket), {
    maxMessageBytes: settings.maxGrpcMessageBytes,
    tls,
  });
  onClose(grpcServer.destroy);
  const grpcAcceptor = createServer(grpcServer.accept);
  const grpcFlag = grpcSocket ? '--grpc-socket' : '--grpc-port';
  const grpc = await listen(grpcAcceptor, { host, port: grpcPort, path: grpcSocket }, grpcFlag);
  onClose(grpc.destroy);

  onClose(async () => {
    admission.draining = true;
    turnReadinessOff(gateway);
    await setTimeout(settings.shutdownDelay);
    httpServer.close();
    // A session counts as closed before its last frames have left, so it is the sockets that are waited for.
    const grpcDrained = new Promise((resolve) => grpcAcceptor.close(resolve));
    grpcServer.drain();
    await untilIdle(admission, settings.shutdownTimeout);
    await Promise.race([grpcDrained, setTimeout(CLOSE_GRACE_MS, undefined, { ref: false })]);
  });
  const url = socket ? http.address : `${tls ? 'https' : 'http'}://${http.address}`;
  return { url, grpcAddress: grpc.address, adminUrl };
}

async function untilIdle({ tickets }: Admission, timeoutMs: number): Promise<void> {
  const deadline = performance.now() + timeoutMs;
  while (tickets.size > 0 && performance.now() < deadline) await setTimeout(DRAIN_POLL_MS);
}
