// The database on a PostgreSQL server, which any number of tabgen servers can share.
#pragma once

#include <memory>
#include <string>

#include "server/sql/database.h"

namespace tabgen::sql {

// `url` is one of libpq's. Connects on first use, and again after any outage, and never holds more
// than `connections`, which is at least 3. Readers never wait for a writer's connection.
std::unique_ptr<Database> OpenPostgres(const std::string& url, int connections, Clock clock = {});

}  // namespace tabgen::sql
