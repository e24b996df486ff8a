import { createContext, type JSX } from 'preact';
import { useContext } from 'preact/hooks';
import type { SourceLink } from '../../../../server/src/protocol/positions';

/** Shows a line in the editor. A page outside the editor has none. */
export const Reveal = createContext<((link: SourceLink) => void) | undefined>(undefined);

export function SourceButton({ link }: { link: SourceLink | undefined }): JSX.Element | null {
  const reveal = useContext(Reveal);
  if (!link) return null;
  const label = `${link.path.split('/').at(-1)}:${link.range.start.line + 1}`;
  return reveal ? (
    <button type="button" class="plain source" title={`Go to ${link.path}`} onClick={() => reveal(link)}>
      {label}
    </button>
  ) : (
    <span class="source quiet" title={link.path}>
      {label}
    </span>
  );
}
