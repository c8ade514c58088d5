# The sandbox makes each zone's file when it is opened, so there is no directory to walk.
def available_timezones():
    from _sandbox import kernel

    return {"UTC", *kernel.call("zoneNames")}
