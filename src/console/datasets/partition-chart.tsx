import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Schemas } from '../../client/index.js';
import { byPath, counted, formatBytes, formatCount } from '../format.js';
import { Button } from '../widgets.js';

const FIRST_BARS = 12;
const MORE_BARS = 500;

export function PartitionChart({ partitions }: { partitions: Schemas['Partition'][] }): VNode {
  const [shown, setShown] = useState(FIRST_BARS);
  if (partitions.length === 0) {
    return (
      <p class="muted">
        No partitions. A dataset that is declared with <code>partitionBy</code> gets a folder for each value.
      </p>
    );
  }
  const most = partitions.reduce((most, { records }) => Math.max(most, records), 1);
  const share = (records: number): string => `${(100 * records) / most}%`;
  return (
    <figure class="stack">
      <figcaption class="row">
        <h3>Records by partition</h3>
        <span class="spacer" />
        <small class="legend sealed">in files</small>
        <small class="legend pending">not yet</small>
      </figcaption>
      <ul class="bars">
        {partitions
          .toSorted(byPath)
          .slice(0, shown)
          .map(({ path, records, pendingRecords, files, bytes }) => (
            <li key={path} title={`${path}: ${counted(files, 'file')}, ${formatBytes(bytes)}`}>
              <span class="label">{path}</span>
              <span class="bar">
                <span class="sealed" style={{ width: share(records - pendingRecords) }} />
                <span class="pending" style={{ width: share(pendingRecords) }} />
              </span>
              <span class="number">{formatCount(records)}</span>
            </li>
          ))}
      </ul>
      {partitions.length > shown && (
        <div>
          <Button
            label={`Show more of ${formatCount(partitions.length)}`}
            onClick={() => setShown(shown + MORE_BARS)}
          />
        </div>
      )}
    </figure>
  );
}
