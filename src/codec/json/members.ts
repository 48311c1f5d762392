/** A record's fields as JSON spells them. They are made on first use, since they take much memory. */
import { TEMP_SLOT, tape } from '../arena.js';
import { Member, type Node } from '../node.js';
import { NameTable } from '../tables.js';

/** Every spelling that input may use. */
export function membersByName(record: Node): NameTable<Member> {
  record.memberByName ??= new NameTable(
    [
      ...record.fields.map((field) => [field.jsonName, field] as const),
      ...record.fields.map((field) => [field.name, field] as const).filter(([name, field]) => name !== field.jsonName),
      ...record.fields.flatMap((field) => (field.field.aliases ?? []).map((alias) => [alias, field] as const)),
    ].map(([name, field]) => [name, new Member(name, field)]),
  );
  return record.memberByName;
}

/** The member whose key is in `TEMP_SLOT`. */
export function memberForKey(record: Node): Member | undefined {
  return membersByName(record).find(tape[TEMP_SLOT]!, tape[TEMP_SLOT + 1]!)?.value;
}

/** The first of the members that are written, each of which leads to the next. */
export function firstMemberOut(record: Node, usesDeclaredNames: boolean): Member | undefined {
  'use inline';
  return (usesDeclaredNames ? record.firstDeclaredMember : record.firstJsonMember) ?? chain(record, usesDeclaredNames);
}

function chain(record: Node, usesDeclaredNames: boolean): Member | undefined {
  const first = record.fields.reduceRight<Member | undefined>((next, field) => {
    const member = new Member(usesDeclaredNames || field.isExtension ? field.name : field.jsonName, field);
    member.next = next;
    return member;
  }, undefined);
  record[usesDeclaredNames ? 'firstDeclaredMember' : 'firstJsonMember'] = first;
  return first;
}
