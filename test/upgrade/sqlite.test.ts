import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describeUpgrades } from './upgrade-suite.js';

describeUpgrades('sqlite', 'catalog.sqlite.gz', async (saved, statements, dataDir) => {
  const path = join(dataDir, 'catalog.sqlite');
  writeFileSync(path, saved);
  const database = new DatabaseSync(path);
  database.exec(statements);
  database.close();
  return {};
});
