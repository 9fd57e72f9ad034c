CREATE TABLE "activity" (
	"account" text NOT NULL,
	"member" text NOT NULL,
	"seen_at" bigint NOT NULL,
	"version" text,
	"outdated" boolean,
	CONSTRAINT "activity_account_member_pk" PRIMARY KEY("account","member")
);
--> statement-breakpoint
CREATE TABLE "envelopes" (
	"account" text NOT NULL,
	"address" text NOT NULL,
	"id" text NOT NULL,
	"kind" text NOT NULL,
	"seq" integer NOT NULL,
	"expires_at" bigint NOT NULL,
	"bytes" integer NOT NULL,
	"key" text NOT NULL,
	"box" text NOT NULL,
	CONSTRAINT "envelopes_account_address_id_pk" PRIMARY KEY("account","address","id")
);
--> statement-breakpoint
CREATE TABLE "file_pieces" (
	"account" text NOT NULL,
	"file" text NOT NULL,
	"index" integer NOT NULL,
	"sender" text NOT NULL,
	"event" text,
	"expires_at" bigint,
	"bytes" integer NOT NULL,
	"piece" text NOT NULL,
	CONSTRAINT "file_pieces_account_file_index_pk" PRIMARY KEY("account","file","index")
);
--> statement-breakpoint
CREATE TABLE "links" (
	"account" text NOT NULL,
	"id" text NOT NULL,
	"machine" text NOT NULL,
	"until" bigint NOT NULL,
	CONSTRAINT "links_account_id_pk" PRIMARY KEY("account","id")
);
--> statement-breakpoint
CREATE TABLE "statuses" (
	"account" text NOT NULL,
	"conversation" text NOT NULL,
	"machine" text NOT NULL,
	"cursor" bigint NOT NULL,
	"bytes" integer NOT NULL,
	"status" jsonb,
	CONSTRAINT "statuses_account_conversation_machine_pk" PRIMARY KEY("account","conversation","machine")
);
--> statement-breakpoint
DROP TABLE "leases" CASCADE;--> statement-breakpoint
DROP INDEX "events_of_thread";--> statement-breakpoint
DROP INDEX "events_expiring";--> statement-breakpoint
ALTER TABLE "accounts" ADD COLUMN "status_cursor" bigint DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "accounts" ADD COLUMN "restored_at" bigint;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "machine" text;--> statement-breakpoint
ALTER TABLE "deliveries" ADD COLUMN "cause" text;--> statement-breakpoint
ALTER TABLE "devices" ADD COLUMN "in_use_until" bigint;--> statement-breakpoint
ALTER TABLE "events" ADD COLUMN "link" text;--> statement-breakpoint
ALTER TABLE "activity" ADD CONSTRAINT "activity_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "envelopes" ADD CONSTRAINT "envelopes_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "file_pieces" ADD CONSTRAINT "file_pieces_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "links" ADD CONSTRAINT "links_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "statuses" ADD CONSTRAINT "statuses_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "envelopes_expiring" ON "envelopes" USING btree ("expires_at");--> statement-breakpoint
CREATE INDEX "file_pieces_of_event" ON "file_pieces" USING btree ("account","event");--> statement-breakpoint
CREATE INDEX "file_pieces_expiring" ON "file_pieces" USING btree ("expires_at") WHERE expires_at is not null;--> statement-breakpoint
CREATE INDEX "statuses_in_order" ON "statuses" USING btree ("account","cursor");--> statement-breakpoint
-- Without the foreign keys below, a reminder could outlive its event or its account.
DELETE FROM "deliveries" d WHERE NOT EXISTS (SELECT FROM "accounts" WHERE "id" = d."account");--> statement-breakpoint
DELETE FROM "deliveries" d WHERE "event" IS NOT NULL AND NOT EXISTS (SELECT FROM "events" WHERE "account" = d."account" AND "id" = d."event");--> statement-breakpoint
ALTER TABLE "deliveries" ADD CONSTRAINT "deliveries_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "deliveries" ADD CONSTRAINT "deliveries_account_event_events_account_id_fk" FOREIGN KEY ("account","event") REFERENCES "public"."events"("account","id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "events" ADD CONSTRAINT "events_account_accounts_id_fk" FOREIGN KEY ("account") REFERENCES "public"."accounts"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "events_of_thread" ON "events" USING btree ("account","thread");--> statement-breakpoint
CREATE INDEX "events_expiring" ON "events" USING btree ("expires_at") WHERE state in ('waiting', 'answered', 'handed_back');--> statement-breakpoint
-- Ciphertext does not compress, so Postgres need not try.
ALTER TABLE "statuses" ALTER COLUMN "status" SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);--> statement-breakpoint
ALTER TABLE "envelopes" ALTER COLUMN "box" SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);--> statement-breakpoint
ALTER TABLE "file_pieces" ALTER COLUMN "piece" SET STORAGE EXTERNAL;
