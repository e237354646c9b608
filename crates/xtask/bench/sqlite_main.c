/* Runs some SQL on a database in memory, and prints the rows. */
#include "sqlite3.h"
#include <stdio.h>

static const char *WORK =
    "CREATE TABLE sale(id INTEGER PRIMARY KEY, shop INTEGER, item TEXT, price REAL);"
    "WITH RECURSIVE count(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM count WHERE n < 150000)"
    "  INSERT INTO sale SELECT n, n * 7919 % 503, printf('item %x', n * 2654435761 % 100003), n % 977 / 4.0 FROM count;"
    "CREATE INDEX by_item ON sale(item);"
    "SELECT shop, count(*), sum(price), max(item) FROM sale GROUP BY shop ORDER BY 3 DESC, 1 LIMIT 5;"
    "SELECT count(*), sum(a.price - b.price) FROM sale a JOIN sale b ON a.item = b.item AND a.id < b.id;"
    "SELECT count(*) FROM sale WHERE item LIKE '%a_3%';"
    "UPDATE sale SET item = upper(item) WHERE shop % 3 = 0;"
    "DELETE FROM sale WHERE price < 50;"
    "SELECT sum(running) FROM (SELECT sum(price) OVER (PARTITION BY shop ORDER BY id) AS running FROM sale);"
    "PRAGMA integrity_check;";

static int print_row(void *unused, int count, char **values, char **names) {
  for (int at = 0; at < count; at++) printf("%s%c", values[at], at + 1 < count ? '|' : '\n');
  return 0;
}

int main(void) {
  sqlite3 *database;
  return sqlite3_open(":memory:", &database) || sqlite3_exec(database, WORK, print_row, NULL, NULL);
}
