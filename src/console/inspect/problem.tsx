import type { ComponentChildren, VNode } from 'preact';
import { Button } from '../widgets.js';
import { focusOption } from './controls.js';
import { changeSettings } from './draft.js';
import { curesIn } from './options.js';

/** An error, with a button for each option that it names. `children` say where it is. */
export function Problem({ detail, children }: { detail: string; children?: ComponentChildren }): VNode {
  return (
    <div class="notice bad row" role="alert">
      <span>
        {children}
        {detail}
      </span>
      {curesIn(detail).map(({ name, value }) =>
        value === undefined ? (
          <Button key={name} label={`Set ${name}…`} onClick={() => focusOption(name)} />
        ) : (
          <Button key={name + value} label={`${name}=${value}`} onClick={() => changeSettings({ [name]: value })} />
        ),
      )}
    </div>
  );
}
