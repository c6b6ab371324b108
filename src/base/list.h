/* list.h: doubly linked lists whose items begin with a Link. All zeros is an empty list. */
#ifndef WEFT_LIST_H
#define WEFT_LIST_H
#include "base/base.h"

typedef struct Link {
    void *previous, *next;
} Link;

typedef struct List {
    void *first, *last;
} List;

static inline void list_append(List *list, Link *link)
{
    *link = (Link){list->last, NULL};
    *(list->last ? &((Link *)list->last)->next : &list->first) = link;
    list->last = link;
}

static inline void list_remove(List *list, Link *link)
{
    *(link->previous ? &((Link *)link->previous)->next : &list->first) = link->next;
    *(link->next ? &((Link *)link->next)->previous : &list->last) = link->previous;
}

#define LIST_FOR_EACH(Type, item, list) for (Type *item = (list)->first; item; item = item->link.next)
#endif
