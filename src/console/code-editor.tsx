import type { ComponentProps, VNode } from 'preact';
import { useRef } from 'preact/hooks';

type Props = ComponentProps<'textarea'> & { label: string; value: string; onText(text: string): void };

/** A text area with line numbers, since errors name lines. */
export function CodeEditor({ label, value, onText, class: size = '', ...attributes }: Props): VNode {
  const numbers = useRef<HTMLDivElement>(null);
  return (
    <div class={`code-editor ${size}`}>
      <div class="line-numbers" aria-hidden="true" ref={numbers}>
        {value
          .split('\n')
          .map((_, line) => line + 1)
          .join('\n')}
      </div>
      <textarea
        aria-label={label}
        spellcheck={false}
        wrap="off"
        value={value}
        onInput={(event) => onText(event.currentTarget.value)}
        onScroll={(event) => numbers.current?.scrollTo({ top: event.currentTarget.scrollTop })}
        {...attributes}
      />
    </div>
  );
}
