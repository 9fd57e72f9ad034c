CREATE TABLE "accounts" (
	"id" text PRIMARY KEY NOT NULL,
	"created_at" bigint NOT NULL,
	"head" text NOT NULL,
	"bytes" bigint NOT NULL,
	"deletions" integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE "deletions" (
	"account" text NOT NULL,
	"event" text NOT NULL,
	"seq" integer NOT NULL,
	"created_at" bigint NOT NULL,
	CONSTRAINT "deletions_account_event_pk" PRIMARY KEY("account","event")
);
--> statement-breakpoint
CREATE TABLE "deliveries" (
	"id" text PRIMARY KEY NOT NULL,
	"account" text NOT NULL,
	"device" text NOT NULL,
	"kind" text NOT NULL,
	"event" text,
	"seq" integer,
	"outcome" text NOT NULL,
	"reason" text,
	"attempts" integer NOT NULL,
	"deferred" boolean NOT NULL,
	"created_at" bigint NOT NULL,
	"due_at" bigint,
	"expires_at" bigint NOT NULL,
	"tried_at" bigint,
	"accepted_at" bigint,
	"shown_at" bigint
);
--> statement-breakpoint
CREATE TABLE "devices" (
	"account" text NOT NULL,
	"id" text NOT NULL,
	"subscription" jsonb,
	"preferences" jsonb,
	CONSTRAINT "devices_account_id_pk" PRIMARY KEY("account","id")
);
--> statement-breakpoint
CREATE TABLE "entries" (
	"account" text NOT NULL,
	"seq" integer NOT NULL,
	"entry" text NOT NULL,
	"created_at" bigint NOT NULL,
	CONSTRAINT "entries_account_seq_pk" PRIMARY KEY("account","seq")
);
--> statement-breakpoint
CREATE TABLE "events" (
	"account" text NOT NULL,
	"id" text NOT NULL,
	"machine" text NOT NULL,
	"thread" text NOT NULL,
	"request" boolean NOT NULL,
	"urgency" text NOT NULL,
	"state" text NOT NULL,
	"revision" text NOT NULL,
	"created_at" bigint NOT NULL,
	"expires_at" bigint NOT NULL,
	"bytes" integer NOT NULL,
	"keys" jsonb NOT NULL,
	"preview" text NOT NULL,
	"body" text NOT NULL,
	"answer" jsonb,
	"receipt" jsonb,
	CONSTRAINT "events_account_id_pk" PRIMARY KEY("account","id")
);
--> statement-breakpoint
CREATE TABLE "invites" (
	"hash" text PRIMARY KEY NOT NULL,
	"expires_at" bigint NOT NULL,
	"used_by" text
);
--> statement-breakpoint
CREATE TABLE "leases" (
	"account" text NOT NULL,
	"event" text NOT NULL,
	"until" bigint NOT NULL,
	CONSTRAINT "leases_account_event_pk" PRIMARY KEY("account","event")
);
--> statement-breakpoint
CREATE TABLE "mailboxes" (
	"id" text PRIMARY KEY NOT NULL,
	"offer" text NOT NULL,
	"expires_at" bigint NOT NULL,
	"welcome" text,
	"account" text
);
--> statement-breakpoint
CREATE TABLE "rosters" (
	"account" text PRIMARY KEY NOT NULL,
	"json" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "secrets" (
	"name" text PRIMARY KEY NOT NULL,
	"value" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"hash" text PRIMARY KEY NOT NULL,
	"account" text NOT NULL,
	"member" text NOT NULL,
	"role" text NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
CREATE TABLE "spent_nonces" (
	"nonce" text PRIMARY KEY NOT NULL,
	"expires_at" bigint NOT NULL
);
--> statement-breakpoint
ALTER TABLE "deletions" ADD CONSTRAINT "deletions_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "devices" ADD CONSTRAINT "devices_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "entries" ADD CONSTRAINT "entries_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "mailboxes" ADD CONSTRAINT "mailboxes_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "rosters" ADD CONSTRAINT "rosters_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "deletions_in_order" ON "deletions" USING btree ("account","seq");--> statement-breakpoint
CREATE INDEX "deletions_by_time" ON "deletions" USING btree ("created_at");--> statement-breakpoint
CREATE INDEX "deliveries_of_event" ON "deliveries" USING btree ("account","event");--> statement-breakpoint
CREATE INDEX "deliveries_due" ON "deliveries" USING btree ("due_at") WHERE due_at is not null;--> statement-breakpoint
CREATE INDEX "deliveries_tried" ON "deliveries" USING btree ("account","device","tried_at") WHERE tried_at is not null;--> statement-breakpoint
CREATE INDEX "deliveries_without_event" ON "deliveries" USING btree ("created_at") WHERE event is null;--> statement-breakpoint
CREATE INDEX "events_by_time" ON "events" USING btree ("account","created_at","id");--> statement-breakpoint
CREATE INDEX "events_of_thread" ON "events" USING btree ("account","thread","expires_at");--> statement-breakpoint
CREATE INDEX "events_open" ON "events" USING btree ("account","machine","request") WHERE state in ('waiting', 'answered', 'handed_back');--> statement-breakpoint
CREATE INDEX "events_expiring" ON "events" USING btree ("expires_at") WHERE state in ('waiting', 'answered', 'handed_back') and bytes > 0;--> statement-breakpoint
CREATE INDEX "sessions_of_member" ON "sessions" USING btree ("account","member");