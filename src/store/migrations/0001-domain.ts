import type { Types } from '../migrate.ts'

/**
 * Partial indexes test only for null: SQLite prepares a statement anew on every run when a bound value decides
 * whether an index applies.
 */
export default ({ serial, clustered, bytewise }: Types): string => `
  create table controls (id integer primary key, "policyVersion" text, paused smallint not null);
  insert into controls values (1, null, 0);
  create table policies (version text primary key, body text not null, "adoptedAt" bigint not null);
  create index policies_by_time on policies ("adoptedAt", version);
  create table positions (source text, key ${bytewise}, value text not null, primary key (source, key));
  create table problems (key text primary key, message text not null, fix text not null, since bigint not null);
  create table nodes (id text primary key, role text not null, slots integer not null, since bigint not null);
  create table effects (
    id ${serial}, kind text not null, key text not null, "runAt" bigint not null, urgent smallint not null
  );

  create table filtered (id text primary key, source text not null, at bigint not null, body text not null);
  create index filtered_by_source on filtered (source, at, id);
  create index filtered_by_time on filtered (at);
  create table triggers (
    seq ${serial}, id text not null unique, "threadId" text not null, chat text, "receivedAt" bigint not null,
    body text not null
  );
  create index triggers_by_thread on triggers ("threadId", seq);
  create index triggers_by_time on triggers ("receivedAt");
  create index triggers_by_chat on triggers (chat, seq) where chat is not null;
  create table threads (
    id text primary key, source text not null, title text, url text, "lastAt" bigint not null,
    pushed smallint not null default 0
  ) ${clustered};
  create index threads_by_time on threads ("lastAt", id);
  create table correlations (
    "threadId" text, "triggerSeq" bigint, "primaryId" text not null, primary key ("threadId", "triggerSeq")
  ) ${clustered};
  create index correlations_by_primary on correlations ("primaryId", "triggerSeq");

  create table queued (
    id ${serial}, "threadId" text not null, "triggerId" text not null, purpose text not null,
    explicit smallint not null, lane text, "evalId" text, attempts integer not null
  );
  create index queued_by_thread on queued ("threadId", explicit desc, id);
  create index queued_by_lane on queued (lane, id) where lane is not null;
  create table evals (
    id text primary key, "threadId" text not null, state text not null, "policyVersion" text not null, error text,
    input bigint not null, cached bigint not null, output bigint not null, "startedAt" bigint not null,
    "endedAt" bigint
  );
  create unique index one_eval_per_thread on evals ("threadId") where "endedAt" is null;
  create table decisions (
    seq ${serial}, id text not null unique, "threadId" text not null, listing text not null, at bigint not null,
    refused smallint, body text not null
  );
  create index decisions_by_thread on decisions ("threadId", seq);
  create index decisions_by_listing on decisions (listing, seq);
  create index decisions_that_refused on decisions (seq) where refused is not null;
  create table citations ("triggerSeq" bigint, "decisionId" text, primary key ("triggerSeq", "decisionId")) ${clustered};

  create table tickets (
    seq ${serial}, id text not null unique, state text not null, stage text, outcome text,
    "triggerId" text not null unique, node text, "createdAt" bigint not null, "updatedAt" bigint not null,
    body text not null, mandate text not null
  );
  create index tickets_by_time on tickets ("createdAt");
  create index tickets_by_state on tickets (state, "updatedAt", seq);
  create index tickets_by_stage on tickets (stage, "updatedAt", seq) where stage is not null;
  create index tickets_by_outcome on tickets (outcome, "updatedAt", seq) where outcome is not null;
  create table "ticketTerms" (term text, "ticketSeq" bigint, primary key (term, "ticketSeq")) ${clustered};
  create table subscriptions (
    "threadId" text, "ticketId" text, source text not null, role text not null, channel text, chat text,
    since bigint not null, primary key ("threadId", "ticketId")
  ) ${clustered};
  create index subscriptions_by_ticket on subscriptions ("ticketId");
  create index subscriptions_by_chat on subscriptions (chat, since) where chat is not null;
  create table inputs (
    id ${serial}, "ticketId" text not null, "triggerSeq" bigint, state text not null, wake text not null,
    repeated smallint not null default 0, "handBackReason" text, "createdAt" bigint not null, body text not null
  );
  create index inputs_by_ticket on inputs ("ticketId", id);
  create index inputs_by_state on inputs ("ticketId", state, wake, id);
  create unique index one_input_per_trigger on inputs ("triggerSeq", "ticketId") where "triggerSeq" is not null;
  create table assignments (
    seq ${serial}, id text not null unique, "ticketId" text not null, state text not null,
    "followUp" smallint not null, node text, "createdAt" bigint not null, "startedAt" bigint, "endedAt" bigint,
    cause text
  );
  create index assignments_by_ticket on assignments ("ticketId", seq);
  create unique index one_live_assignment on assignments ("ticketId") where "endedAt" is null;
  create index assignments_in_line on assignments (state, "followUp" desc, seq) where "endedAt" is null;
  create table attentions (
    id ${serial}, "ticketId" text not null, kind text not null, text text not null, "threadId" text not null,
    "createdAt" bigint not null, "expiresAt" bigint, "clearedAt" bigint
  );
  create index attentions_by_ticket on attentions ("ticketId", id);
  create unique index one_open_attention on attentions ("ticketId", kind) where "clearedAt" is null;
  create table history (id ${serial}, "ticketId" text not null, at bigint not null, body text not null);
  create index history_by_ticket on history ("ticketId", id);
  create table writes (
    seq ${serial}, id text not null unique, "threadId" text not null, "ticketId" text, type text not null,
    state text not null, "externalId" text, "createdAt" bigint not null, body text not null
  );
  create index writes_by_state on writes (state, "threadId", seq);
  create index writes_by_time on writes (state, "createdAt");
  create index writes_by_thread on writes ("threadId", seq);
  create index writes_by_ticket on writes ("ticketId", "createdAt") where "ticketId" is not null;
  create index writes_by_external_id on writes ("externalId") where "externalId" is not null;
  create table transcripts ("ticketId" text, place bigint, body text not null, primary key ("ticketId", place));
  create table diffs ("ticketId" text primary key, body text not null);
  create table checkpoints ("ticketId" text primary key, id text not null, session text, work text);
  create table tallies (
    day integer, name text, ms bigint, count bigint not null, primary key (day, name, ms)
  ) ${clustered};
  create table usage (
    owner text, day integer, input bigint not null, cached bigint not null, output bigint not null,
    primary key (owner, day)
  ) ${clustered};
`
