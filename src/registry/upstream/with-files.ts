import type { Backend } from '../backend.js';
import type { EmbeddedRegistry } from '../embedded/embedded.js';
import { isNotFound, unlessNotFound } from '../errors.js';
import { FIRST_FILE_ID, type StoredSchema } from '../protocol.js';
import { contextOf, qualify, splitSubject } from '../subjects.js';
import type { UpstreamRegistry } from './upstream.js';

/** Where the catalog keeps a folder's schemas while the registry is upstream, apart from any that it held before. */
export const FILES_CONTEXT = '.serdegate-files';

/**
 * An upstream registry together with a local folder, which answers for its own ids and for the names that upstream
 * lacks.
 */
export function withFiles(upstream: UpstreamRegistry, local: EmbeddedRegistry): Backend {
  const localName = (subject: string): string => qualify(subject, FILES_CONTEXT);
  const fileWithId = (id: number): Promise<StoredSchema | undefined> | undefined =>
    id >= FIRST_FILE_ID ? local.reader.schema({ context: FILES_CONTEXT, id }) : undefined;

  // Spelled out, so that a client does not take a reference for an upstream subject of the same name.
  const withLocalReferences = <File extends StoredSchema>(file: File): File => ({
    ...file,
    references: file.references.map((reference) => ({ ...reference, subject: localName(reference.subject) })),
  });

  return {
    epoch: (freshness) => upstream.epoch(freshness),
    schemaById: async (id, subject) => {
      const file = await fileWithId(id);
      return file ? withLocalReferences(file) : upstream.schemaById(id, subject);
    },
    schemaByGuid: (guid) => upstream.schemaByGuid(guid),

    async version(subject, version, includeDeleted) {
      if (contextOf(subject) === FILES_CONTEXT)
        return withLocalReferences(await local.version(subject, version, includeDeleted));
      try {
        return await upstream.version(subject, version, includeDeleted);
      } catch (error) {
        const mayBeFile = isNotFound(error) && error.code === 'subject_not_found' && !splitSubject(subject).context;
        const file = mayBeFile && (await local.version(localName(subject), version).catch(unlessNotFound));
        if (!file) throw error;
        return { ...withLocalReferences(file), subject };
      }
    },

    async versionsOf(schema) {
      const file = await fileWithId(schema.id);
      if (!file) return upstream.versionsOf(schema);
      const versions = await local.versionsOf(file);
      return versions.map(({ subject, version }) => ({ subject: splitSubject(subject).name, version }));
    },

    async search(key, subject) {
      const found = await upstream.search(key, subject);
      if (found.length > 0) return found;
      return (await local.search(key, subject && localName(subject))).filter(
        ({ context }) => context === FILES_CONTEXT,
      );
    },

    find: (subject, request, normalize) => upstream.find(subject, request, normalize),
    register: (subject, request, normalize) => upstream.register(subject, request, normalize),
    check: (subject, request, options) => upstream.check(subject, request, options),
  };
}
