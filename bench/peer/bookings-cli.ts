// `bookings-cli.ts write FOLDER FILE` stores NDJSON, and `bookings-cli.ts scan FOLDER MIN_GUESTS` prints it.
import { writeSync } from 'node:fs';
import { BookingFolder, printBookings } from './bookings.js';
import { readFile } from './stream.js';

const [verb, folder, argument] = process.argv.slice(2) as [string, string, string];
if (verb === 'write') await new BookingFolder(folder).writeAll(readFile(argument));
else await printBookings(folder, Number(argument), (text) => writeSync(1, text));
