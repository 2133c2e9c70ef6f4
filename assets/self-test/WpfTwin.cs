// The twin test's scenes, in WPF.
using System;
using System.Windows;
using System.Windows.Automation;
using System.Windows.Controls;
using System.Windows.Controls.Primitives;
using System.Windows.Threading;

class WpfTwin : Twin {
  readonly Window window = new Window { Title = "Twin", Left = 60, Top = 60, Width = 440, Height = 360 };
  Control other, field, save;

  [STAThread]
  static void Main() {
    var twin = new WpfTwin();
    twin.window.Loaded += delegate { twin.Listen(); };
    new Application().Run(twin.window);
  }

  /// After the input that is waiting, and after drawing.
  protected override void OnOwnThread(Action work) { window.Dispatcher.Invoke(work, DispatcherPriority.Background); }

  static T Add<T>(Panel panel, string name, T control) where T : Control {
    AutomationProperties.SetName(control, name);
    control.Margin = new Thickness(0, 6, 0, 6);
    panel.Children.Add(control);
    return control;
  }

  protected override void Show(string scene) {
    var panel = new StackPanel { Width = 300 };
    var said = new TextBlock();
    other = Add(panel, "Other", new TextBox());
    if (scene == "radio") Add(panel, "First", new RadioButton { Content = "First", IsChecked = true });
    field = Add(panel, "Field", Make(scene, said));
    panel.Children.Add(said);
    var button = Add(panel, "Save", new Button { Content = "Save" });
    button.Click += delegate { Hear("saved", true); };
    save = button;
    window.Content = panel;
    window.UpdateLayout();
    window.Activate();
    other.Focus();
  }

  Control Make(string scene, TextBlock said) {
    if (scene == "text" || scene == "notes") {
      var box = new TextBox { Text = "old", AcceptsReturn = scene == "notes", Height = scene == "notes" ? 100 : 24 };
      box.TextChanged += delegate { Hear("TextChanged", box.Text); };
      box.KeyUp += delegate { Hear("KeyUp", box.Text); };
      box.LostFocus += delegate { Hear("kept", box.Text); };
      return box;
    }
    if (scene == "button") {
      var button = new Button { Content = "Field" };
      button.Click += delegate { HearClick(); said.Text = "Pressed"; };
      return button;
    }
    if (scene == "check" || scene == "radio") {
      var button = scene == "check" ? (ToggleButton)new CheckBox() : new RadioButton();
      button.Content = "Field";
      button.HorizontalAlignment = HorizontalAlignment.Left;
      button.Checked += delegate { Hear("Checked", true); };
      button.Click += delegate { Hear("kept", button.IsChecked == true); };
      return button;
    }
    if (scene == "slider") {
      var slider = new Slider { Maximum = 10, Value = 2, SmallChange = 1, IsSnapToTickEnabled = true };
      slider.ValueChanged += delegate { Hear("kept", (int)slider.Value); };
      return slider;
    }
    var list = scene.EndsWith("dropdown") ? (Selector)new ComboBox() : new ListBox { Height = 150 };
    list.ItemsSource = RowsOf(scene);
    list.SelectedIndex = 0;
    list.SelectionChanged += delegate { Hear(list is ListBox ? "kept" : "SelectionChanged", list.SelectedItem); };
    if (list is ComboBox) ((ComboBox)list).DropDownClosed += delegate { Hear("kept", list.SelectedItem); };
    return list;
  }

  protected override object Place(string part) {
    var control = part == "Other" ? other : part == "Save" ? save : field;
    var list = control as ListBox;
    var box = control as ComboBox;
    if (part == "Options" && !(box != null && box.IsDropDownOpen)) return null;
    var shown = list == null ? control : list.ItemContainerGenerator.ContainerFromItem(part) as Control;
    if (shown == null) return null;
    // The thumb is 11 wide.
    var x = control is Slider ? 5.5 + (control.ActualWidth - 11) * int.Parse(part) / 10 : 8;
    var at = shown.TranslatePoint(new Point(x, shown.ActualHeight / 2), control);
    if (at.Y < 0 || at.Y > control.ActualHeight) return null;
    at = control.PointToScreen(at);
    return Json.Point(at.X, at.Y);
  }
}
