/** What a column's name suggests about its grain, where the project says nothing. */

/** Something that outlives a day, as an order or a transaction need not. */
export function namesLastingEntity(column: string): boolean {
  return /^(user|customer|account|client|tenant|product|store|shop|device|sensor|campaign)(_?(id|key))?$|^(sku|country|region)$/.test(
    column,
  );
}

export function namesTime(column: string): boolean {
  return /(^|_)(date|day|hour|week|month|time|timestamp|at|ts)$/.test(column);
}

export function namesDescription(column: string): boolean {
  return /(^|_)(name|title|label|symbol|description|email)$/.test(column);
}

export function namesDate(column: string): boolean {
  return /(^|_)(date|day|dt)$/.test(column);
}
