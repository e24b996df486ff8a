/** The content of a gzipped file, inflated as it is read. */
export function inflated({ body }: Response, type: string): Response {
  return new Response(body?.pipeThrough(new DecompressionStream('gzip')), { headers: { 'Content-Type': type } });
}
