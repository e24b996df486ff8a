/** Elements that were moved to follow another. Their own scroll events must not lead in turn. */
const followers = new WeakSet<Element>();

/** Makes the other tables of a group follow one: sideways always, and up and down when their rows are level. */
export function scrollTogether(leader: Element, group: Iterable<Element>, areLevel: boolean): void {
  if (followers.delete(leader)) return;
  for (const other of group) {
    if (other === leader) continue;
    const { scrollLeft, scrollTop } = other;
    other.scrollTo(leader.scrollLeft, areLevel ? leader.scrollTop : scrollTop);
    if (other.scrollLeft !== scrollLeft || other.scrollTop !== scrollTop) followers.add(other);
  }
}
