# PLACEHOLDER: its owner replaces this file
def check_component(context):
    yield from ()
