"""The usual names of columns and behaviours. They are those that `longtail import` knows."""

# Besides a field's own name, in order of preference.
COLUMNS = {
    "user_id": "user customer_id visitor_id member_id client_id customer uid",
    "session_id": "session user_session",
    "item_id": "item product_id movie_id article_id sku_id sku stock_code product",
    "behavior": "behaviour event_type behavior_type action_type event_name event action type",
    "time": "timestamp event_time datetime date invoice_date order_date created_at ts",
    "value": "event_value rating amount revenue",
    "quantity": "qty",
    "price": "unit_price",
}

_BEHAVIORS = {
    "impression": "",
    "view": "pv page_view view_item watch read",
    "click": "",
    "favorite": "fav favourite like collect wishlist",
    "cart": "add_to_cart",
    "cart_remove": "remove_from_cart",
    "purchase": "buy order transaction",
    "return": "refund",
    "dislike": "",
}


def squeeze(name: object) -> str:
    """Letter case, spaces and punctuation in a name do not matter."""
    return "".join(filter(str.isalnum, str(name).lower()))


BEHAVIORS = {
    squeeze(spelling): behavior
    for behavior, others in _BEHAVIORS.items()
    for spelling in (behavior, *others.split())
}
