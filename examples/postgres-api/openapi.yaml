openapi: 3.1.0
info: {title: Stock, version: "1"}
paths:
  /items/{item_id}:
    get:
      operationId: get_item
      summary: Show an item, and how many units are available.
      parameters: [{$ref: "#/components/parameters/item_id"}]
  /items/{item_id}/reservations:
    post:
      operationId: reserve
      summary: Set units of an item aside, so that they are no longer available.
      parameters: [{$ref: "#/components/parameters/item_id"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [quantity]
              properties: {quantity: {type: integer, minimum: 1, maximum: 1000}}
components:
  parameters:
    item_id: {name: item_id, in: path, required: true, schema: {type: string}}
