from django import template

from apps.cases import first_steps

register = template.Library()
register.simple_tag(first_steps.next_step)
