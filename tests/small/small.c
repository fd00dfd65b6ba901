/* A little of all that the notebooks measure. It includes no header, so any clang compiles it. */

struct table { unsigned char flags; short count; struct { int key, value; } slots[16]; };

struct table shared;
void report(int);

int look_up(struct table *table, int key) {
  for (int i = 0; i < 16; i++)
    if (table->slots[i].key == key) return table->slots[i].value;
  return table->flags & 4 ? 0 : 1;
}

int first_values(void) { return shared.slots[0].value + shared.slots[1].value + shared.count; }

unsigned hash(const unsigned char *bytes, long length) {
  unsigned state = 5381;
  for (long i = 0; i < length; i++) state = (state << 5 | state >> 27) * 8 + bytes[i];
  return state;
}

int low_bits(int word, int *out) {
  int field = word & 4095;
  report(field);
  if (__builtin_expect(field != 9, 1)) return 0;
  *out = field;
  return field & 15;
}

void report_sometimes(struct table *table, int wanted) {
  int product = table->count * wanted;
  if (wanted >= 3) report(product);
}

void count_down(unsigned char mode, int steps) {
  int wide = mode;
  while (steps-- > 0) report(wide & 12);
}

int clamp(int used, int room) {
  __builtin_assume(room > 0);
  int left = 9 - used;
  return (left < 3 ? left : 3) / 1 + room % 8;
}
