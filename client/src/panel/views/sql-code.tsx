import type { JSX } from 'preact';

const keywords =
  'all alter and as between by case create cross delete distinct drop else end except exists from full group having if ' +
  'in inner insert interval into is join left like limit matched merge not null on or order outer over overwrite ' +
  'partition qualify replace right select set table temporary then union update using values view when where while with';

// A quoted name is matched only so that the words in it are not taken for keywords.
const token = new RegExp(`(--.*|'[^']*'|"[^"]*"|\`[^\`]*\`|\\b(?:${keywords.replaceAll(' ', '|')})\\b)`, 'i');

/** Colours one line by the look of it. The page has no parser, and needs none for this. */
export function SqlLine({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text.split(token).map((piece, index) => {
        if (index % 2 === 0 || /^["`]/.test(piece)) return piece;
        const kind = piece.startsWith('--') ? 'comment' : piece.startsWith("'") ? 'string' : 'keyword';
        return (
          <span key={index} class={`sql-${kind}`}>
            {piece}
          </span>
        );
      })}
    </>
  );
}

/** Without the runs of blank lines that Jinja's tags leave behind. */
export function sqlLines(sql: string): string[] {
  const lines = sql.split(/\r?\n/).map((line) => line.trimEnd());
  const kept = lines.filter((line, index) => line !== '' || Boolean(lines[index - 1]));
  return kept.at(-1) === '' ? kept.slice(0, -1) : kept;
}
