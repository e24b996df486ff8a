/** Pieces from which the rules' tests spell out models on the example sources. */

export const orders = "{{ source('shop', 'orders') }}";
export const items = "{{ source('shop', 'order_items') }}";
export const customers = "{{ source('shop', 'customers') }}";
export const versions = "{{ source('shop', 'order_versions') }}";
export const events = "{{ source('shop', 'events') }}";
export const webEvents = "{{ source('shop', 'web_events') }}";
export const shipments = "{{ source('shop', 'shipments') }}";

export function model(config: string, sql: string): string {
  return `{{ config(materialized='incremental'${config && `, ${config}`}) }}\n${sql}\n`;
}

export function guarded(sql: string): string {
  return `\n{% if is_incremental() %}\n${sql}\n{% endif %}\n`;
}

/** The stored maximum, with a fallback. */
export function newest(column: string): string {
  return `(select coalesce(max(${column}), timestamp '1900-01-01') from {{ this }})`;
}

/** Three days before the stored maximum. */
export function recent(column: string): string {
  return `(select coalesce(max(${column}), timestamp '1900-01-01') - interval '3' day from {{ this }})`;
}

/** The usual sound filter. */
export function since(column: string, stored = column): string {
  return guarded(`where ${column} >= ${recent(stored)}`);
}

/** Sets `mark` to the first value that a query returns. */
export function fetched(sql: string): string {
  return `{% set query %}${sql}{% endset %}
{% if execute and is_incremental() %}{% set mark = run_query(query).columns[0].values()[0] %}{% endif %}\n`;
}
