import { LRUCache } from 'lru-cache';
import { quote } from '../../base/hints.js';
import type { Format } from '../formats/format.js';
import { FORMATS } from '../formats/table.js';
import { invalidOption } from '../options.js';
import type { Body } from './contract.js';

/** What a body's file name or content type says of it. curl's default content type says nothing. */
export interface Label {
  format?: Format;
  /** A name says that the body is a whole file, where a content type may as well be that of a message. */
  isFile?: boolean;
  /** `application/octet-stream`, which names no format. */
  isBinary?: boolean;
  charset?: string;
  isGzip?: boolean;
}

export const NO_LABEL: Label = {};

/** Clients repeat a few content types, and parsing one costs as much as a small record. */
const contentTypeLabels = new LRUCache<string, Label>({ max: 100, memoMethod: labelOfContentType });

export function labelOf({ name, contentType, contentEncoding }: Omit<Body, 'bytes'>): Label {
  let label = NO_LABEL;
  if (contentType !== undefined) label = contentTypeLabels.memo(contentType);
  else if (name !== undefined) label = labelOfName(name);
  const encoding = contentEncoding?.trim().toLowerCase() || 'identity';
  if (encoding === 'identity') return label;
  if (encoding === 'gzip' || encoding === 'x-gzip') return { ...label, isGzip: true };
  throw invalidOption(`the content encoding is ${quote(encoding)}; expected gzip or none`);
}

function labelOfContentType(contentType: string): Label {
  const [mediaType = ''] = contentType.toLowerCase().split(';');
  return {
    format: Object.values(FORMATS).find(({ mediaTypes }) => mediaTypes.test(mediaType)),
    isBinary: mediaType.includes('octet-stream'),
    charset: /;\s*charset\s*=\s*"?([\w:.-]+)/i.exec(contentType)?.[1],
  };
}

function labelOfName(name: string): Label {
  const [, ending = '', gzip] = /(?:\.(?!gz$)(\w+))?(\.gz)?$/.exec(name.toLowerCase()) ?? [];
  const format = Object.values(FORMATS).find(({ endings }) => endings.includes(ending));
  return { format, isFile: true, isGzip: gzip !== undefined };
}
