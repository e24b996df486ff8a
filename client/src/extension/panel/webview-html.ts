import type { PanelAssets } from '../../../../server/src/protocol/panel';

export interface WebviewSources {
  /** The origin from which the extension's files are served. */
  origin: string;
  nonce: string;
  /** The address of a file in dist. */
  address(file: string): string;
}

/** The policy allows the panel's own script and style, WebAssembly, a worker from a blob, and no network. */
export function webviewHtml({ origin, nonce, address }: WebviewSources): string {
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}' 'wasm-unsafe-eval'`,
    `style-src 'nonce-${nonce}'`,
    'worker-src blob:',
    `connect-src ${origin} blob:`,
  ].join('; ');
  const assets: PanelAssets = {
    worker: address('worker-browser.js.gz'),
    sqlParser: address('sql-parser.wasm.gz'),
    duckdb: address('duckdb.wasm.gz'),
  };
  return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${attribute(policy)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Highwater preview</title>
<link rel="stylesheet" nonce="${nonce}" href="${attribute(address('panel.css'))}">
</head>
<body>
<div id="root" data-assets="${attribute(JSON.stringify(assets))}"></div>
<script nonce="${nonce}" src="${attribute(address('panel.js'))}"></script>
</body>
</html>`;
}

function attribute(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('"', '&quot;');
}
