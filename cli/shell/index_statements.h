// CREATE, SHOW, UPDATE and DROP INDEX. Each takes a scanner that has passed the statement's verb.
#pragma once

#include "cli/client.h"
#include "cli/row_printer.h"
#include "shared/base/scanner.h"

namespace sidekey {

void create_index(Client& client, Scanner& in);
void show_index(Client& client, Scanner& in, OutputFormat format);
void update_index(Client& client, Scanner& in);
void drop_index(Client& client, Scanner& in);

}  // namespace sidekey
