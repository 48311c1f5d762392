import { existsSync } from 'node:fs';
import { join } from 'node:path';

const SQLITE_BUSY = 5;

export function sqlitePathIn(dataDir: string): string {
  return join(dataDir, 'catalog.sqlite');
}

/** SQLite's primary result code, if the error is SQLite's. */
export function resultCode(error: unknown): number | undefined {
  const { errcode } = error as { errcode?: number };
  return errcode === undefined ? undefined : errcode & 0xff;
}

export function isLockedOut(error: unknown): boolean {
  return resultCode(error) === SQLITE_BUSY;
}

/** Whether a running process holds the SQLite catalog in `dataDir`. The file may be anybody's, so it is only read. */
export async function isDataDirInUse(dataDir: string): Promise<boolean> {
  if (!existsSync(sqlitePathIn(dataDir))) return false;
  const { DatabaseSync } = await import('@photostructure/sqlite');
  let database: InstanceType<typeof DatabaseSync> | undefined;
  try {
    database = new DatabaseSync(sqlitePathIn(dataDir), { readOnly: true });
    database.exec('select count(*) from sqlite_schema');
    return false;
  } catch (error) {
    return isLockedOut(error);
  } finally {
    database?.close();
  }
}
