// The database's tables. A released script never changes: a change is a new script at the end.
#pragma once

#include <array>
#include <string_view>

namespace tabgen {

inline constexpr auto kMigrations = std::to_array<std::string_view>({R"sql(
-- A resource's `body` is its message in the API. Other columns are there to be searched.
CREATE TABLE datasets (
  tenant      TEXT   NOT NULL,
  name        TEXT   NOT NULL,
  create_time BIGINT NOT NULL,
  body        BYTEA  NOT NULL,
  PRIMARY KEY (tenant, name));
CREATE INDEX datasets_by_age ON datasets (tenant, create_time, name);

CREATE TABLE models (
  tenant      TEXT   NOT NULL,
  name        TEXT   NOT NULL,
  create_time BIGINT NOT NULL,
  body        BYTEA  NOT NULL,
  PRIMARY KEY (tenant, name));
CREATE INDEX models_by_age ON models (tenant, create_time, name);

CREATE TABLE jobs (
  tenant        TEXT   NOT NULL,
  name          TEXT   NOT NULL,
  create_time   BIGINT NOT NULL,
  body          BYTEA  NOT NULL,
  request_id    TEXT   NOT NULL,
  sampling_time BIGINT NOT NULL DEFAULT 0,  -- when its first shard was claimed
  lifetime      BIGINT NOT NULL,            -- how long to keep it once it has ended
  expire_time   BIGINT NOT NULL DEFAULT 0,  -- 0 until then
  PRIMARY KEY (tenant, name),
  UNIQUE (tenant, request_id));
CREATE INDEX jobs_by_age ON jobs (tenant, create_time, name);
CREATE INDEX jobs_by_expiry ON jobs (expire_time, tenant);

-- The datasets and models that a job has yet to read or publish.
CREATE TABLE needs (
  tenant   TEXT NOT NULL,
  resource TEXT NOT NULL,
  job      TEXT NOT NULL,
  PRIMARY KEY (tenant, resource, job));
CREATE INDEX needs_by_job ON needs (tenant, job, resource);

CREATE TABLE validations (
  tenant TEXT   NOT NULL,
  job    TEXT   NOT NULL,
  step   BIGINT NOT NULL,
  body   BYTEA  NOT NULL,
  PRIMARY KEY (tenant, job, step));

CREATE TABLE uploads (
  tenant      TEXT   NOT NULL,
  request_id  TEXT   NOT NULL,
  dataset     TEXT   NOT NULL,
  writer      TEXT   NOT NULL,  -- the one stream that may add to it
  size_bytes  BIGINT NOT NULL,
  crc32c      BIGINT NOT NULL,
  expire_time BIGINT NOT NULL,  -- 0 once the dataset exists
  PRIMARY KEY (tenant, request_id));
CREATE INDEX uploads_by_dataset ON uploads (tenant, dataset);
CREATE INDEX uploads_by_expiry ON uploads (expire_time);

-- Everything in the object store, from before it is written until after it is deleted.
CREATE TABLE objects (
  object_key  TEXT   NOT NULL PRIMARY KEY,
  tenant      TEXT   NOT NULL,
  owner       TEXT   NOT NULL DEFAULT '',  -- empty for drafts and for garbage
  role        TEXT   NOT NULL,
  first_unit  BIGINT NOT NULL DEFAULT 0,   -- rows for a chunk of rows, bytes for a dataset
  unit_count  BIGINT NOT NULL DEFAULT 0,
  size_bytes  BIGINT NOT NULL DEFAULT 0,
  crc32c      BIGINT NOT NULL DEFAULT 0,
  expire_time BIGINT NOT NULL);            -- when to delete it, if it has no owner
CREATE INDEX objects_by_owner ON objects (tenant, owner, role, first_unit, size_bytes);
CREATE INDEX objects_by_expiry ON objects (expire_time) WHERE owner = '';

-- Work that is not done yet. See queue/task_record.h for the columns.
CREATE TABLE tasks (
  id            TEXT   NOT NULL PRIMARY KEY,
  tenant        TEXT   NOT NULL,
  job           TEXT   NOT NULL,
  kind          BIGINT NOT NULL,
  priority      BIGINT NOT NULL,
  memory_bytes  BIGINT NOT NULL,
  device        TEXT   NOT NULL,
  ready_time    BIGINT NOT NULL,
  attempts      BIGINT NOT NULL,
  next_row      BIGINT NOT NULL,
  end_row       BIGINT NOT NULL,
  follow_rows   BIGINT NOT NULL,
  compute       TEXT   NOT NULL,
  token         TEXT   NOT NULL,
  worker        TEXT   NOT NULL,
  claim_request TEXT   NOT NULL,
  expire_time   BIGINT NOT NULL,
  activity      BIGINT NOT NULL,
  activity_time BIGINT NOT NULL,
  server        TEXT   NOT NULL);
CREATE INDEX tasks_by_job ON tasks (tenant, job);
CREATE INDEX tasks_queued ON tasks (tenant, kind, priority DESC, ready_time) WHERE token = '';
CREATE INDEX tasks_running ON tasks (tenant, kind, job) WHERE token <> '';
CREATE INDEX tasks_by_worker ON tasks (worker) WHERE token <> '';

-- Each kind of task that a tenant has ever queued, and when one was last handed out.
CREATE TABLE queues (
  kind       BIGINT NOT NULL,
  tenant     TEXT   NOT NULL,
  serve_time BIGINT NOT NULL,
  PRIMARY KEY (kind, tenant));

-- Each server has worked without a break from its steady_time to its sweep_time.
CREATE TABLE servers (
  id          TEXT   NOT NULL PRIMARY KEY,
  steady_time BIGINT NOT NULL,
  sweep_time  BIGINT NOT NULL);

-- Attempts that their workers ended, so that a repeat of the call can be recognised.
CREATE TABLE finished_attempts (
  token  TEXT NOT NULL PRIMARY KEY,
  tenant TEXT NOT NULL,
  job    TEXT NOT NULL);
CREATE INDEX finished_attempts_by_job ON finished_attempts (tenant, job);
)sql"});

}  // namespace tabgen
