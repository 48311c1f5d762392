import type { ComponentChildren, ComponentProps, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatCount } from './format.js';

const COPIED_MS = 1500;
const PAGE_ROWS = 100;

interface Parent {
  children?: ComponentChildren;
}

export function Button({ label, ...attributes }: ComponentProps<'button'> & { label: string }): VNode {
  return (
    <button type="button" {...attributes}>
      {label}
    </button>
  );
}

export function Failure({ error }: { error: { message: string } | undefined }): VNode | null {
  return error === undefined ? null : (
    <p class="notice bad" role="alert">
      {error.message}
    </p>
  );
}

export function Empty({ title, children }: Parent & { title: string }): VNode {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Field({ label, children }: Parent & { label: string }): VNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <small>{label}</small>
      {children}
    </label>
  );
}

type TextFieldProps = ComponentProps<'input'> & { label: string; onText(text: string): void };

export function TextField({ label, onText, ...attributes }: TextFieldProps): VNode {
  return (
    <Field label={label}>
      <input spellcheck={false} onInput={(event) => onText(event.currentTarget.value)} {...attributes} />
    </Field>
  );
}

interface SelectProps {
  id?: string;
  label: string;
  value: string;
  /** Each value with its text. */
  options: readonly (readonly [string, string])[];
  onChange(value: string): void;
}

export function Select({ id, label, value, options, onChange }: SelectProps): VNode {
  return (
    <Field label={label}>
      <select id={id} aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

interface TabsProps<Name> {
  names: readonly Name[];
  current: Name;
  onChange(name: NoInfer<Name>): void;
}

export function Tabs<Name extends string>({ names, current, onChange }: TabsProps<Name>): VNode {
  return (
    <div class="tabs">
      {names.map((name) => (
        <Button key={name} label={name} aria-pressed={name === current} onClick={() => onChange(name)} />
      ))}
    </div>
  );
}

export function CopyButton({ label, text, disabled }: { label: string; text(): string; disabled?: boolean }): VNode {
  const [isCopied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    // Browsers keep the clipboard from a page that came over plain HTTP from another machine.
    if (!isSecureContext) return void prompt('Copy this:', text());
    await navigator.clipboard.writeText(text());
    setCopied(true);
    setTimeout(() => setCopied(false), COPIED_MS);
  }
  return <Button label={isCopied ? 'Copied' : label} disabled={disabled} onClick={copy} aria-live="polite" />;
}

export function Code({ text }: { text: string }): VNode {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must take the keyboard's focus
  return <pre tabIndex={0}>{text}</pre>;
}

export function Stats({ stats }: { stats: Record<string, string> }): VNode {
  return (
    <dl class="stats">
      {Object.entries(stats).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface TableProps<Item> {
  header: readonly string[];
  /** The columns that hold numbers. */
  numeric?: readonly number[];
  items: readonly Item[];
  cells(item: Item): ComponentChildren[];
}

export function Table<Item>({ header, numeric = [], items, cells }: TableProps<Item>): VNode {
  const [shown, setShown] = useState(PAGE_ROWS);
  const classOf = (column: number): string | undefined => (numeric.includes(column) ? 'number' : undefined);
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {header.map((title, column) => (
              <th key={column} class={classOf(column)}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.slice(0, shown).map((item, row) => (
            <tr key={row}>
              {cells(item).map((cell, column) => (
                <td key={column} class={classOf(column)}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {items.length > shown && (
        <Button label={`Show more of ${formatCount(items.length)}`} onClick={() => setShown(shown * 4)} />
      )}
    </div>
  );
}
