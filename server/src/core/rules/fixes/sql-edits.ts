import type { ParsedBranch } from '../../facts/model-facts';
import type { FileEdit, TextEdit } from '../../text/edits';
import type { Span } from '../../text/span';

/** Puts text on both sides of a span. */
export function around({ start, end }: Span, [before, after]: readonly [string, string]): TextEdit[] {
  const edits = [
    { span: { start, end: start }, text: before },
    { span: { start: end, end }, text: after },
  ];
  return edits.filter((edit) => edit.text !== '');
}

/** Moves edits of rendered SQL to the model's file. Undefined if Jinja wrote any of the text that they change. */
export function inSource(parsed: ParsedBranch, edits: readonly TextEdit[] | undefined): FileEdit[] | undefined {
  const moved = edits?.flatMap(({ span, text }) => {
    const { location, literal } = span.start < span.end ? parsed.locate(span) : insertionPoint(parsed, span.start);
    return literal ? [{ ...location, text }] : [];
  });
  return moved?.length === edits?.length ? moved : undefined;
}

/** Whether the edits lie wholly in text that this branch does not render. */
export function leavesAlone(branch: ParsedBranch | undefined, edits: readonly FileEdit[] | undefined): boolean {
  return edits?.every(({ span }) => branch?.rendered.map.toGenerated(span).length === 0) ?? false;
}

/** A tag such as `{% endif %}` may stand at the offset: the insertion stays beside the SQL, on its side of the tag. */
function insertionPoint(parsed: ParsedBranch, offset: number): ReturnType<ParsedBranch['locate']> {
  const next = parsed.locate({ start: offset, end: offset + 1 });
  const opensText = /\s/.test(parsed.rendered.sql[offset - 1] ?? ' ') && next.literal;
  if (!opensText) return parsed.locate({ start: offset, end: offset });
  const { path, span } = next.location;
  return { location: { path, span: { start: span.start, end: span.start } }, literal: true };
}
