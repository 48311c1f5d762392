export interface Listed {
  /** Its index in the set, or -1 when it is in none. */
  place: number;
}

/**
 * A set for objects that live as long as a request. A built-in Set discards its tables as it changes, and those keep
 * the objects alive through a minor garbage collection.
 */
export class IndexedSet<Member extends Listed> {
  private readonly members: Member[] = [];

  get size(): number {
    return this.members.length;
  }

  add(member: Member): void {
    member.place = this.members.push(member) - 1;
  }

  delete(member: Member): void {
    if (member.place < 0) return;
    const last = this.members.pop() as Member;
    if (last !== member) {
      last.place = member.place;
      this.members[member.place] = last;
    }
    member.place = -1;
  }

  list(): Member[] {
    return [...this.members];
  }
}
