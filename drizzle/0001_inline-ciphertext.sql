-- Ciphertext does not compress, and an event of the usual size is cheapest to store and to read within its row.
ALTER TABLE "events" ALTER COLUMN "preview" SET STORAGE EXTERNAL, ALTER COLUMN "body" SET STORAGE EXTERNAL, SET (toast_tuple_target = 8160);
--> statement-breakpoint
-- Room in each page lets a renewal replace its row without touching the index.
ALTER TABLE "leases" SET (fillfactor = 45);
