"""The store in a MongoDB database: a collection for each table, and blobs in GridFS."""
