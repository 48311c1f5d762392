import { createRequire } from 'node:module';
import type * as Api from '@duckdb/node-api';
import type * as Bindings from '@duckdb/node-bindings';
import { loadDriver } from '../../base/optional-driver.js';
import type { SqlType } from './protocol.js';

export interface Driver {
  api: typeof Api;
  /** The C interface below it, which alone can copy whole buffers into vectors. */
  bindings: typeof Bindings;
}

export function loadDuckDb(feature: string): Promise<Driver> {
  return loadDriver('@duckdb/node-api', feature, async () => {
    const requireThere = createRequire(createRequire(import.meta.url).resolve('@duckdb/node-api'));
    return { api: requireThere('./index.js'), bindings: requireThere('@duckdb/node-bindings') };
  });
}

export function toDuckDbType(api: typeof Api, type: SqlType): Api.DuckDBType {
  const { id, alias, width, scale, entryNames, entryTypes = [], keyType, valueType } = type;
  const inner = (child: SqlType): Api.DuckDBType => toDuckDbType(api, child);
  if (entryNames) return new api.DuckDBStructType(entryNames, entryTypes.map(inner));
  if (valueType) return keyType ? api.MAP(inner(keyType), inner(valueType)) : api.LIST(inner(valueType));
  if (id === 'DECIMAL') return api.DECIMAL(width, scale);
  if (id === 'VARCHAR') return api.DuckDBVarCharType.create(alias);
  return api[id.replace('_TZ', 'TZ') as 'BIGINT'];
}

export function fromDuckDbType(api: typeof Api, type: Api.DuckDBType): SqlType {
  const inner = (child: Api.DuckDBType): SqlType => fromDuckDbType(api, child);
  return {
    id: api.DuckDBTypeId[type.typeId] as SqlType['id'],
    alias: type.alias,
    ...('scale' in type && { width: type.width, scale: type.scale }),
    ...('entryNames' in type && { entryNames: [...type.entryNames], entryTypes: type.entryTypes.map(inner) }),
    ...('keyType' in type && { keyType: inner(type.keyType) }),
    ...('valueType' in type && { valueType: inner(type.valueType) }),
  };
}
