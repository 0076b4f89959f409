-- Times are Unix milliseconds, which SQLite and PostgreSQL store and compare alike.

CREATE TABLE dtplan_value (
  name  TEXT PRIMARY KEY,
  value TEXT NOT NULL
);

CREATE TABLE dtplan_delivery (
  guid        TEXT PRIMARY KEY,
  received_at BIGINT NOT NULL
);
CREATE INDEX dtplan_delivery_age ON dtplan_delivery (received_at);

CREATE TABLE dtplan_lane (
  installation BIGINT NOT NULL,
  lane         BIGINT NOT NULL,
  job          BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (installation, lane)
);

CREATE TABLE dtplan_task (
  installation BIGINT NOT NULL,
  name         TEXT NOT NULL,
  lane         BIGINT NOT NULL,
  kind         TEXT NOT NULL,
  payload      TEXT NOT NULL,
  stamp        BIGINT NOT NULL,
  version      BIGINT NOT NULL DEFAULT 1,
  attempts     BIGINT NOT NULL DEFAULT 0,
  due_at       BIGINT NOT NULL,
  PRIMARY KEY (installation, name)
);
CREATE INDEX dtplan_task_next ON dtplan_task (installation, lane, due_at);

CREATE TABLE dtplan_pause (
  installation BIGINT PRIMARY KEY,
  ends_at      BIGINT NOT NULL
);

CREATE TABLE dtplan_note (
  installation BIGINT NOT NULL,
  repository   BIGINT NOT NULL,
  name         TEXT NOT NULL,
  value        TEXT NOT NULL,
  noted_at     BIGINT NOT NULL,
  PRIMARY KEY (installation, repository, name)
);

CREATE TABLE dtplan_failure (
  installation BIGINT NOT NULL,
  repository   BIGINT NOT NULL,
  package      TEXT NOT NULL,
  test         TEXT NOT NULL,
  pull         BIGINT NOT NULL,
  cause        TEXT NOT NULL,
  failed_at    BIGINT NOT NULL,
  PRIMARY KEY (installation, repository, package, test, pull)
);
