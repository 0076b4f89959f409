SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.river_job_state AS ENUM (
    'available',
    'cancelled',
    'completed',
    'discarded',
    'pending',
    'retryable',
    'running',
    'scheduled'
);
CREATE FUNCTION public.river_job_state_in_bitmask(bitmask bit, state public.river_job_state) RETURNS boolean
    LANGUAGE sql IMMUTABLE
    AS $$
    SELECT CASE state
        WHEN 'available' THEN get_bit(bitmask, 7)
        WHEN 'cancelled' THEN get_bit(bitmask, 6)
        WHEN 'completed' THEN get_bit(bitmask, 5)
        WHEN 'discarded' THEN get_bit(bitmask, 4)
        WHEN 'pending'   THEN get_bit(bitmask, 3)
        WHEN 'retryable' THEN get_bit(bitmask, 2)
        WHEN 'running'   THEN get_bit(bitmask, 1)
        WHEN 'scheduled' THEN get_bit(bitmask, 0)
        ELSE 0
    END = 1;
$$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.dtplan_delivery (
    guid text NOT NULL,
    received_at bigint NOT NULL
);
CREATE TABLE public.dtplan_failure (
    installation bigint NOT NULL,
    repository bigint NOT NULL,
    package text NOT NULL,
    test text NOT NULL,
    pull bigint NOT NULL,
    cause text NOT NULL,
    failed_at bigint NOT NULL
);
CREATE TABLE public.dtplan_lane (
    installation bigint NOT NULL,
    lane bigint NOT NULL,
    job bigint DEFAULT 0 NOT NULL
);
CREATE TABLE public.dtplan_migration (
    version bigint NOT NULL
);
CREATE TABLE public.dtplan_note (
    installation bigint NOT NULL,
    repository bigint NOT NULL,
    name text NOT NULL,
    value text NOT NULL,
    noted_at bigint NOT NULL
);
CREATE TABLE public.dtplan_pause (
    installation bigint NOT NULL,
    ends_at bigint NOT NULL
);
CREATE TABLE public.dtplan_task (
    installation bigint NOT NULL,
    name text NOT NULL,
    lane bigint NOT NULL,
    kind text NOT NULL,
    payload text NOT NULL,
    stamp bigint NOT NULL,
    version bigint DEFAULT 1 NOT NULL,
    attempts bigint DEFAULT 0 NOT NULL,
    due_at bigint NOT NULL
);
CREATE TABLE public.dtplan_value (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.river_job (
    id bigint NOT NULL,
    state public.river_job_state DEFAULT 'available'::public.river_job_state NOT NULL,
    attempt smallint DEFAULT 0 NOT NULL,
    max_attempts smallint DEFAULT 25 NOT NULL,
    attempted_at timestamp with time zone,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finalized_at timestamp with time zone,
    scheduled_at timestamp with time zone DEFAULT now() NOT NULL,
    priority smallint DEFAULT 1 NOT NULL,
    args jsonb NOT NULL,
    attempted_by text[],
    errors jsonb[],
    kind text NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    queue text DEFAULT 'default'::text NOT NULL,
    tags character varying(255)[] DEFAULT '{}'::character varying[] NOT NULL,
    unique_key bytea,
    unique_states bit(8),
    CONSTRAINT finalized_or_finalized_at_null CHECK ((((finalized_at IS NULL) AND (state <> ALL (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))) OR ((finalized_at IS NOT NULL) AND (state = ANY (ARRAY['cancelled'::public.river_job_state, 'completed'::public.river_job_state, 'discarded'::public.river_job_state]))))),
    CONSTRAINT kind_length CHECK (((char_length(kind) > 0) AND (char_length(kind) < 128))),
    CONSTRAINT max_attempts_is_positive CHECK ((max_attempts > 0)),
    CONSTRAINT priority_in_range CHECK (((priority >= 1) AND (priority <= 4))),
    CONSTRAINT queue_length CHECK (((char_length(queue) > 0) AND (char_length(queue) < 128)))
);
CREATE SEQUENCE public.river_job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_job_id_seq OWNED BY public.river_job.id;
CREATE UNLOGGED TABLE public.river_leader (
    elected_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone NOT NULL,
    leader_id text NOT NULL,
    name text DEFAULT 'default'::text NOT NULL,
    CONSTRAINT leader_id_length CHECK (((char_length(leader_id) > 0) AND (char_length(leader_id) < 128))),
    CONSTRAINT name_length CHECK ((name = 'default'::text))
);
CREATE TABLE public.river_migration (
    line text NOT NULL,
    version bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT line_length CHECK (((char_length(line) > 0) AND (char_length(line) < 128))),
    CONSTRAINT version_gte_1 CHECK ((version >= 1))
);
CREATE TABLE public.river_notification (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    payload text NOT NULL,
    topic text NOT NULL,
    CONSTRAINT topic_length CHECK (((length(topic) > 0) AND (length(topic) < 128)))
);
CREATE SEQUENCE public.river_notification_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.river_notification_id_seq OWNED BY public.river_notification.id;
CREATE TABLE public.river_queue (
    name text NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    metadata jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused_at timestamp with time zone,
    updated_at timestamp with time zone DEFAULT CURRENT_TIMESTAMP NOT NULL
);
ALTER TABLE ONLY public.river_job ALTER COLUMN id SET DEFAULT nextval('public.river_job_id_seq'::regclass);
ALTER TABLE ONLY public.river_notification ALTER COLUMN id SET DEFAULT nextval('public.river_notification_id_seq'::regclass);
INSERT INTO public.dtplan_delivery VALUES ('kept-1', 1798202706896);
INSERT INTO public.dtplan_delivery VALUES ('kept-2', 1798202707162);
INSERT INTO public.dtplan_delivery VALUES ('kept-3', 1798202707210);
INSERT INTO public.dtplan_delivery VALUES ('kept-4', 1798202707298);
INSERT INTO public.dtplan_failure VALUES (1, 11, 'example.com/hub/hub', 'TestOrder', 9, 'clock', 1790000000000);
INSERT INTO public.dtplan_lane VALUES (0, 2, 1);
INSERT INTO public.dtplan_lane VALUES (1, 3, 2);
INSERT INTO public.dtplan_lane VALUES (1, 1, 3);
INSERT INTO public.dtplan_lane VALUES (1, 2, 4);
INSERT INTO public.dtplan_migration VALUES (1);
INSERT INTO public.dtplan_task VALUES (0, 'expire', 2, 'expire', '{}', -62135596800000, 1, 0, 1798202706782);
INSERT INTO public.dtplan_task VALUES (0, 'catch-up', 2, 'catch-up', '{}', -62135596800000, 1, 1, 1798202706658);
INSERT INTO public.dtplan_task VALUES (1, 'command/11/12', 3, 'command', '{"repository":11,"repo":"acme/hub","url":"https://github.test/acme/hub","number":1,"comment":12,"author":"maintainer","body":"/plan everything"}', -62135596800000, 1, 0, 1798202707192);
INSERT INTO public.dtplan_task VALUES (1, 'plan/11/1', 3, 'plan', '{"repository":11,"repo":"acme/hub","url":"https://github.test/acme/hub","number":1,"head":"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}', -62135596800000, 1, 1, 1798202706992);
INSERT INTO public.dtplan_task VALUES (1, 'job/11/14', 1, 'job', '{"repository":11,"repo":"acme/hub","url":"https://github.test/acme/hub","run":13,"attempt":1,"job":14,"job_name":"test"}', -62135596800000, 1, 0, 1798202707215);
INSERT INTO public.dtplan_task VALUES (1, 'run/11/13/1', 2, 'run', '{"repository":11,"repo":"acme/hub","url":"https://github.test/acme/hub","run":13,"attempt":1}', -62135596800000, 1, 0, 1798202707338);
INSERT INTO public.dtplan_value VALUES ('credentials', '{"app_id":5,"private_key":"not a key","webhook_secret":"not a secret"}');
INSERT INTO public.river_job VALUES (1, 'running', 1, 1, '2026-12-25 12:45:06.857145+00', '2026-12-25 12:45:06.746+00', NULL, '2026-12-25 12:45:06.746+00', 1, '{"lane": 2, "installation": 0}', NULL, NULL, 'dtplan_turn', '{}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (2, 'running', 1, 1, '2026-12-25 12:45:07.099592+00', '2026-12-25 12:45:07.044371+00', NULL, '2026-12-25 12:45:07.044371+00', 1, '{"lane": 3, "installation": 1}', NULL, NULL, 'dtplan_turn', '{}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (3, 'running', 1, 1, '2026-12-25 12:45:07.25658+00', '2026-12-25 12:45:07.223002+00', NULL, '2026-12-25 12:45:07.223002+00', 1, '{"lane": 1, "installation": 1}', NULL, NULL, 'dtplan_turn', '{}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_job VALUES (4, 'available', 0, 1, NULL, '2026-12-25 12:45:07.370487+00', NULL, '2026-12-25 12:45:07.370487+00', 1, '{"lane": 2, "installation": 1}', NULL, NULL, 'dtplan_turn', '{}', 'default', '{}', NULL, NULL);
INSERT INTO public.river_migration VALUES ('main', 1, '2026-12-25 12:45:06.058468+00');
INSERT INTO public.river_migration VALUES ('main', 2, '2026-12-25 12:45:06.139998+00');
INSERT INTO public.river_migration VALUES ('main', 3, '2026-12-25 12:45:06.25848+00');
INSERT INTO public.river_migration VALUES ('main', 4, '2026-12-25 12:45:06.272864+00');
INSERT INTO public.river_migration VALUES ('main', 5, '2026-12-25 12:45:06.302319+00');
INSERT INTO public.river_migration VALUES ('main', 6, '2026-12-25 12:45:06.375197+00');
INSERT INTO public.river_migration VALUES ('main', 7, '2026-12-25 12:45:06.396704+00');
INSERT INTO public.river_migration VALUES ('main', 8, '2026-12-25 12:45:06.4797+00');
INSERT INTO public.river_queue VALUES ('default', '2026-12-25 12:45:06.83101+00', '{}', NULL, '2026-12-25 12:45:06.83101+00');
SELECT pg_catalog.setval('public.river_job_id_seq', 4, true);
SELECT pg_catalog.setval('public.river_notification_id_seq', 1, false);
ALTER TABLE ONLY public.dtplan_delivery
    ADD CONSTRAINT dtplan_delivery_pkey PRIMARY KEY (guid);
ALTER TABLE ONLY public.dtplan_failure
    ADD CONSTRAINT dtplan_failure_pkey PRIMARY KEY (installation, repository, package, test, pull);
ALTER TABLE ONLY public.dtplan_lane
    ADD CONSTRAINT dtplan_lane_pkey PRIMARY KEY (installation, lane);
ALTER TABLE ONLY public.dtplan_migration
    ADD CONSTRAINT dtplan_migration_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.dtplan_note
    ADD CONSTRAINT dtplan_note_pkey PRIMARY KEY (installation, repository, name);
ALTER TABLE ONLY public.dtplan_pause
    ADD CONSTRAINT dtplan_pause_pkey PRIMARY KEY (installation);
ALTER TABLE ONLY public.dtplan_task
    ADD CONSTRAINT dtplan_task_pkey PRIMARY KEY (installation, name);
ALTER TABLE ONLY public.dtplan_value
    ADD CONSTRAINT dtplan_value_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.river_job
    ADD CONSTRAINT river_job_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_leader
    ADD CONSTRAINT river_leader_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.river_migration
    ADD CONSTRAINT river_migration_pkey1 PRIMARY KEY (line, version);
ALTER TABLE ONLY public.river_notification
    ADD CONSTRAINT river_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.river_queue
    ADD CONSTRAINT river_queue_pkey PRIMARY KEY (name);
CREATE INDEX dtplan_delivery_age ON public.dtplan_delivery USING btree (received_at);
CREATE INDEX dtplan_task_next ON public.dtplan_task USING btree (installation, lane, due_at);
CREATE INDEX river_job_args_index ON public.river_job USING gin (args);
CREATE INDEX river_job_kind ON public.river_job USING btree (kind);
CREATE INDEX river_job_metadata_index ON public.river_job USING gin (metadata);
CREATE INDEX river_job_prioritized_fetching_index ON public.river_job USING btree (state, queue, priority, scheduled_at, id);
CREATE INDEX river_job_state_and_finalized_at_index ON public.river_job USING btree (state, finalized_at) WHERE (finalized_at IS NOT NULL);
CREATE UNIQUE INDEX river_job_unique_idx ON public.river_job USING btree (unique_key) WHERE ((unique_key IS NOT NULL) AND (unique_states IS NOT NULL) AND public.river_job_state_in_bitmask(unique_states, state));
CREATE INDEX river_notification_created_at_idx ON public.river_notification USING btree (created_at);
CREATE INDEX river_notification_topic_id_idx ON public.river_notification USING btree (topic, id);
