import { testSecretsStayOut } from './secrets-suite.js';

testSecretsStayOut('no marked secret is left in SQLite, on the disk or in a log, by any entry point');
