import type { Schemas } from '../../client/index.js';
import { api, dataOf } from '../api.js';

type AvroType = string | AvroType[] | { type: AvroType; logicalType?: string };

export interface DatasetColumn {
  name: string;
  type: string;
}

export function loadDataset(name: string): Promise<Schemas['Dataset']> {
  return dataOf(api.GET('/v1/datasets/{name}', { params: { path: { name } } }));
}

function typeName(type: AvroType): string {
  if (Array.isArray(type)) return type.flatMap((branch) => (branch === 'null' ? [] : typeName(branch))).join(' or ');
  return typeof type === 'string' ? type : (type.logicalType ?? typeName(type.type));
}

export function columnsOf({ schema }: Schemas['Dataset']): DatasetColumn[] {
  const { fields = [] } = schema as { fields?: { name: string; type: AvroType }[] };
  return fields.map(({ name, type }) => ({ name, type: typeName(type) }));
}
